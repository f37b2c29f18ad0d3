use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc;

use runnel_connectors::http::{HttpClient, HttpError, Method, NetworkAccess, Request};

/// Sends each text that it is given as one chunk, and ends the body when the sender is dropped.
fn dripping() -> (Request, NetworkAccess, mpsc::Sender<&'static str>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, (sender, texts)) = (listener.local_addr().unwrap(), mpsc::channel::<&str>());
    std::thread::spawn(move || -> std::io::Result<()> {
        let (mut stream, _) = listener.accept()?;
        BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
        write!(stream, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")?;
        for text in texts.iter().chain([""]) {
            stream.write_all(format!("{:x}\r\n{text}\r\n", text.len()).as_bytes())?;
        }
        Ok(())
    });
    let access = NetworkAccess { hosts: vec![("127.0.0.1".into(), address.port())], all_internal: false };
    (Request::new(Method::GET, &format!("http://{address}/")).unwrap(), access, sender)
}

#[tokio::test]
async fn a_chunk_is_handed_over_before_the_next_is_sent() {
    let (request, access, server) = dripping();
    let mut response = HttpClient::new().open(request, &access).await.unwrap();
    assert_eq!(response.head.status, 200);
    for text in ["one", "two"] {
        server.send(text).unwrap();
        assert_eq!(response.chunk().await, Ok(Some(text.into())));
    }
    drop(server);
    assert_eq!(response.chunk().await, Ok(None));
}

#[tokio::test]
async fn a_stream_ends_when_it_grows_too_large_or_falls_silent() {
    let (mut request, access, server) = dripping();
    request.max_response_bytes = 5;
    ["one", "two"].into_iter().for_each(|text| server.send(text).unwrap());
    let response = HttpClient::new().open(request, &access).await.unwrap();
    assert!(matches!(response.read_all().await, Err(HttpError::TooLarge { limit: 5, .. })));

    let (mut request, access, _silent) = dripping();
    request.timeout = std::time::Duration::from_millis(300);
    let first = async { HttpClient::new().open(request, &access).await?.chunk().await };
    assert!(matches!(first.await, Err(HttpError::TimedOut { .. })));
}
