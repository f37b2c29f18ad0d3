use serde_json::Value;

use crate::http::{HttpError, Response};

const LONGEST_REASON: usize = 500;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ModelError {
    #[error("The provider refused the key ({0}). Check the connection's key.")]
    KeyRefused(String),
    #[error("The provider refused the request ({0}).")]
    Refused(String),
    #[error("The provider is busy or failing ({0}).")]
    Unavailable(String),
    #[error("The model cannot be reached. {0}")]
    Unreachable(#[from] HttpError),
    /// `received` is how many bytes of the reply had come, and so may have been charged for.
    #[error("The model's reply was cut off before its end ({cause}), so none of it was used.")]
    CutOff { cause: String, received: usize },
    #[error("The model's reply has more than {limit}, so none of it was used.")]
    TooLarge { limit: String, received: usize },
    #[error("The server's answer is not a model's reply ({0}). Check the connection's address and kind.")]
    NotAReply(String),
}

impl ModelError {
    pub fn code(&self) -> &'static str {
        match self {
            Self::KeyRefused(_) => "MODEL_KEY_REFUSED",
            Self::Refused(_) => "MODEL_REQUEST_REFUSED",
            Self::Unavailable(_) | Self::Unreachable(_) => "MODEL_UNAVAILABLE",
            Self::CutOff { .. } => "MODEL_REPLY_CUT_OFF",
            Self::TooLarge { .. } => "MODEL_REPLY_TOO_LARGE",
            Self::NotAReply(_) => "MODEL_REPLY_MALFORMED",
        }
    }

    pub fn may_pass(&self) -> bool {
        matches!(self, Self::Unavailable(_) | Self::Unreachable(_) | Self::CutOff { .. })
    }

    /// For a status that is not a success.
    pub(super) fn of(response: &Response) -> Self {
        let body = response.text();
        let parsed: Value = body.parse().unwrap_or_default();
        let said = reason(&parsed["error"]).or_else(|| reason(&parsed)).unwrap_or_else(|| excerpt(&body));
        let cause =
            if said.is_empty() { response.status_line() } else { format!("{}: {said}", response.status_line()) };
        match response.status {
            401 | 403 => Self::KeyRefused(cause),
            // OpenAI also says 429 when the account has no credit, which no waiting mends.
            429 if parsed["error"]["code"] == "insufficient_quota" => Self::Refused(cause),
            408 | 429 | 500.. => Self::Unavailable(cause),
            _ => Self::Refused(cause),
        }
    }
}

/// What a provider's error says.
pub(super) fn reason(error: &Value) -> Option<String> {
    error["message"].as_str().or(error.as_str()).map(excerpt)
}

pub(super) fn excerpt(text: &str) -> String {
    text.trim().chars().take(LONGEST_REASON).collect()
}
