/// A language in which an author writes an expression.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Engine {
    ExpressionLanguage,
    Twig,
    PropertyPath,
    JsonPath,
}

impl Engine {
    pub const ALL: [Engine; 4] = [Engine::ExpressionLanguage, Engine::Twig, Engine::PropertyPath, Engine::JsonPath];

    pub fn id(self) -> &'static str {
        match self {
            Engine::ExpressionLanguage => "expression_language",
            Engine::Twig => "twig",
            Engine::PropertyPath => "property_path",
            Engine::JsonPath => "jsonpath",
        }
    }

    /// An unknown id has no fallback (LANG-2).
    pub fn from_id(id: &str) -> Option<Engine> {
        Engine::ALL.into_iter().find(|engine| engine.id() == id)
    }

    /// Whether it walks the context as a document rather than seeing it as variables (LANG-1).
    pub fn extracts(self) -> bool {
        matches!(self, Engine::PropertyPath | Engine::JsonPath)
    }
}
