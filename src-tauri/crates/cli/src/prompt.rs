//! Asks a run's question on the terminal.

use std::io::{IsTerminal, Write, stderr, stdin};

use runnel_service::{Choice, InputField, OpenQuestion, Prompt, TypedAnswer, TypedInput};

use crate::output::{aside, harmless};

pub fn is_possible() -> bool {
    stdin().is_terminal() && stderr().is_terminal()
}

/// `None` at the end of input, which leaves the question open.
pub fn ask(question: &OpenQuestion) -> Option<TypedAnswer> {
    aside(harmless(&format!("\n{}", question.message)));
    for parameter in &question.action {
        aside(harmless(&format!("  {} = {}", parameter.port, parameter.value)));
    }
    Some(match &question.prompt {
        Prompt::YesOrNo { yes, no } => loop {
            match line(&format!("y ({yes}) or n ({no})"))?.trim().to_lowercase().as_str() {
                "y" | "yes" => break TypedAnswer::YesOrNo { yes: true },
                "n" | "no" => break TypedAnswer::YesOrNo { yes: false },
                _ => {}
            }
        },
        Prompt::Pick { choices, multiple } => TypedAnswer::Picks { picks: pick(choices, *multiple)? },
        Prompt::Text { suggested, .. } => TypedAnswer::Text { text: line_or("Answer", suggested)? },
        Prompt::Fields { fields } => TypedAnswer::Fields { fields: fields.iter().map(fill).collect::<Option<_>>()? },
    })
}

fn pick(choices: &[Choice], multiple: bool) -> Option<Vec<u32>> {
    for (number, choice) in (1..).zip(choices) {
        aside(harmless(format!("  {number}. {}  {}", choice.label, choice.description).trim_end()));
    }
    let place = |word: &str| {
        let by_number =
            word.parse::<usize>().ok().and_then(|number| number.checked_sub(1)).filter(|place| *place < choices.len());
        by_number
            .or_else(|| choices.iter().position(|choice| choice.label.eq_ignore_ascii_case(word)))
            .map(|place| place as u32)
    };
    loop {
        let typed = line(if multiple { "Numbers, with commas between" } else { "Number" })?;
        if let Some(picks) = typed.split(',').map(str::trim).filter(|word| !word.is_empty()).map(place).collect() {
            return Some(picks);
        }
    }
}

fn fill(field: &InputField) -> Option<TypedInput> {
    let choices = if field.choices.is_empty() { String::new() } else { format!(" ({})", field.choices.join(", ")) };
    let text = line_or(&format!("{}{choices}", field.title), field.fallback.as_deref().unwrap_or_default())?;
    Some(TypedInput { name: field.name.clone(), text })
}

fn line_or(label: &str, suggested: &str) -> Option<String> {
    let typed = if suggested.is_empty() { line(label)? } else { line(&format!("{label} [{suggested}]"))? };
    Some(if typed.is_empty() { suggested.to_owned() } else { typed })
}

fn line(label: &str) -> Option<String> {
    write!(stderr(), "{}: ", harmless(label)).ok()?;
    let mut typed = String::new();
    stdin().read_line(&mut typed).ok().filter(|length| *length > 0)?;
    Some(typed.trim_end_matches(['\r', '\n']).to_owned())
}
