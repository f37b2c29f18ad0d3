use serde_json::Value;

use crate::support::records::numeric;
use crate::support::values::{from_float, to_text};

/// A sum that is exact in decimal, so that 0.1 and 0.2 make 0.3. It falls back on floats where that overflows.
pub struct Total {
    /// Digits, and how many of them are decimals.
    exact: Option<(i128, u32)>,
    rough: f64,
}

impl Total {
    pub fn new() -> Self {
        Self { exact: Some((0, 0)), rough: 0.0 }
    }

    /// `None` if it is not a number.
    pub fn add(&mut self, cell: &Value) -> Option<()> {
        self.rough += numeric(cell)?;
        self.exact = self.exact.and_then(|(sum, scale)| {
            let text = to_text(cell);
            let (whole, fraction) = text.trim().split_once('.').unwrap_or((text.trim(), ""));
            let (digits, own_scale): (i128, _) = (format!("{whole}{fraction}").parse().ok()?, fraction.len() as u32);
            let common = scale.max(own_scale);
            let scaled = |digits: i128, scale| digits.checked_mul(10i128.checked_pow(common - scale)?);
            Some((scaled(sum, scale)?.checked_add(scaled(digits, own_scale)?)?, common))
        });
        Some(())
    }

    fn float(&self) -> f64 {
        self.exact.and_then(|(digits, scale)| format!("{digits}e-{scale}").parse().ok()).unwrap_or(self.rough)
    }

    /// `None` if it is too large for a number.
    pub fn sum(&self) -> Option<Value> {
        let whole = self.exact.filter(|(_, scale)| *scale == 0).and_then(|(digits, _)| i64::try_from(digits).ok());
        whole.map(Value::from).or(Some(self.float()).filter(|sum| sum.is_finite()).map(from_float))
    }

    /// To 15 digits, as a spreadsheet shows it.
    pub fn average(&self, count: usize) -> Option<Value> {
        let rounded = format!("{:.14e}", self.float() / count as f64).parse().ok();
        rounded.filter(|average: &f64| average.is_finite()).map(from_float)
    }
}
