mod html;
pub mod html_to_markdown;
pub mod markdown;
pub mod markdown_extractor;
pub mod markdown_to_html;
pub mod prompt_template;
pub mod split_text;
pub mod text_processor;
