use runnel_service::OpenQuestion;

/// One notice, however many are new. The inbox shows the questions whether or not it is seen.
pub fn announce(questions: &[OpenQuestion]) {
    let (summary, body) = match questions {
        [only] => (format!("{} has a question", only.workflow_name), only.message.chars().take(200).collect()),
        several => (format!("{} questions are waiting", several.len()), "They are in Runnel's inbox.".to_owned()),
    };
    show(summary, body);
}

/// From a thread of its own, since the system may be slow or have no notification service at all.
pub fn show(summary: String, body: String) {
    // Linux's notification services read the body as markup.
    let body: String = if cfg!(target_os = "linux") { body.replace('&', "&amp;").replace('<', "&lt;") } else { body };
    std::thread::spawn(move || {
        _ = notify_rust::Notification::new().appname("Runnel").summary(&summary).body(&body).show()
    });
}
