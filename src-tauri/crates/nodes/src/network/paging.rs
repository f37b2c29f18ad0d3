//! Following an API's pages, and gathering their items.

use std::collections::HashSet;

use runnel_connectors::http::{Request, Response, Url};
use runnel_model::LogLevel;
use runnel_model::value::{entries, excerpt, kind};

use super::attempts::Sender;
use super::request::{AUTH, Auth, set_parameter};
use crate::support::allowance::Allowance;
use crate::support::prelude::*;
use crate::support::values::{integer, to_text};

#[derive(Clone, Copy, PartialEq)]
pub enum Paging {
    None,
    LinkHeader,
    NextUrl,
    Cursor,
    PageNumber,
    Offset,
}

pub const PAGING: Choice<Paging> = Choice {
    key: "paging",
    options: &[
        ("none", Paging::None),
        ("link_header", Paging::LinkHeader),
        ("next_url", Paging::NextUrl),
        ("cursor", Paging::Cursor),
        ("page_number", Paging::PageNumber),
        ("offset", Paging::Offset),
    ],
};

pub const DEFAULT_PAGES: i64 = 100;

fn failure(message: String) -> NodeError {
    NodeError::new(message).with_code("PAGING_FAILED")
}

/// Gives the last response, with the items of them all.
pub async fn fetch_all(
    mut request: Request,
    sender: &mut Sender<'_>,
    params: &Params,
    host: &dyn Host,
) -> Result<(Response, Vec<Value>), NodeError> {
    let (paging, most) = (PAGING.read(params)?, integer(params.get("max_pages")).unwrap_or(DEFAULT_PAGES));
    let (mut all, mut allowance, mut visited) = (Vec::new(), Allowance::new(), HashSet::from([request.url().clone()]));
    let mut last_page = 0..0;
    loop {
        let (response, number) = (sender.send(&request).await?, visited.len());
        let text = response.text();
        Allowance::new().json(&text)?;
        let page: Value = (text.parse())
            .map_err(|error| failure(format!("Page {number} is not JSON, so it has no items: {error}.")))?;
        let items = items(&page, params.text("items_path").trim(), number)?;
        if !items.is_empty() && all[last_page] == *items {
            return Err(failure(format!(
                "Page {number} is the same as the one before. Check how this API does its paging."
            )));
        }
        items.iter().try_for_each(|item| allowance.copies(item, 1))?;
        last_page = all.len()..all.len() + items.len();
        all.extend_from_slice(items);

        let Some(next) = next_url(paging, request.url(), &response, &page, items, params)? else {
            return Ok((response, all));
        };
        if number as i64 >= most {
            host.log(
                LogLevel::Notice,
                &format!("It stopped after {number} pages, and there may be more. Raise Most pages."),
            );
            return Ok((response, all));
        }
        if !visited.insert(next.clone()) {
            return Err(failure(format!("Page {number} leads back to an earlier one.")));
        }
        *request.url_mut() = next;
    }
}

/// A path such as `meta.next`. A key that has a point in it, as `@odata.nextLink` has, is found too.
fn at<'a>(page: &'a Value, path: &str) -> Option<&'a Value> {
    let step = |value: &'a Value, key: &str| value.get(key).or_else(|| value.get(key.parse::<usize>().ok()?));
    page.get(path).or_else(|| path.trim_start_matches("$.").split('.').try_fold(page, step))
}

fn items<'a>(page: &'a Value, path: &str, number: usize) -> Result<&'a [Value], NodeError> {
    let mut lists = entries(page).values().filter(|value| value.is_array());
    let found = match (path, lists.next(), lists.next()) {
        ("", Some(only), None) => Some(only),
        ("", ..) => Some(page),
        _ => at(page, path),
    };
    match found {
        Some(Value::Array(items)) => Ok(items),
        Some(Value::Null) | None if number > 1 => Ok(&[]),
        _ => {
            let keys: Vec<_> = entries(page).keys().map(String::as_str).collect();
            let has = if keys.is_empty() {
                format!("is {}", kind(page))
            } else {
                format!("has {}", excerpt(&keys.join(", ")))
            };
            Err(failure(format!("Set Items are at to where the list is. Page {number} {has}.")))
        }
    }
}

fn next_url(
    paging: Paging,
    url: &Url,
    response: &Response,
    page: &Value,
    items: &[Value],
    params: &Params,
) -> Result<Option<Url>, NodeError> {
    let setting =
        |key: &str, usual: &'static str| Some(params.text(key).trim()).filter(|own| !own.is_empty()).unwrap_or(usual);
    let in_page = |usual| {
        let found = at(page, setting("next_path", usual)).filter(|next| **next != false);
        found.map(|next| to_text(next).into_owned()).filter(|next| !next.is_empty())
    };
    let with = |name: &str, value: &str| {
        let mut next = url.clone();
        set_parameter(&mut next, name, value);
        next
    };
    let counted_on = |usual, first: u64, step: usize| {
        let name = setting("page_parameter", usual);
        let current = url.query_pairs().find(|(key, _)| key == name).and_then(|(_, value)| value.parse().ok());
        (!items.is_empty()).then(|| with(name, &current.unwrap_or(first).saturating_add(step as u64).to_string()))
    };
    let link = match paging {
        Paging::None => None,
        Paging::PageNumber => return Ok(counted_on("page", 1, 1)),
        Paging::Offset => return Ok(counted_on("offset", 0, items.len())),
        Paging::Cursor => {
            return Ok(in_page("next_cursor").map(|cursor| with(setting("page_parameter", "cursor"), &cursor)));
        }
        Paging::NextUrl => in_page("next"),
        Paging::LinkHeader => next_link(response),
    };
    let Some(link) = link else { return Ok(None) };
    // The request's credentials would go with it.
    let next = response.url.join(&link).ok().filter(|next| next.origin() == url.origin());
    let mut next =
        next.ok_or_else(|| failure("The next page is on another server, so it was not requested.".to_owned()))?;
    if AUTH.read(params)? == Auth::Query {
        set_parameter(&mut next, params.text("auth_name").trim(), params.text("credential"));
    }
    Ok(Some(next))
}

/// RFC 8288.
fn next_link(response: &Response) -> Option<String> {
    let links = response.headers.iter().filter(|(name, _)| name == "link").flat_map(|(_, value)| value.split('<'));
    let is_next = |attribute: &str| {
        let relations = attribute.split_once('=').filter(|(name, _)| name.trim().eq_ignore_ascii_case("rel"));
        relations.is_some_and(|(_, words)| words.split(['"', ' ', ',']).any(|word| word.eq_ignore_ascii_case("next")))
    };
    let mut links = links.filter_map(|link| link.split_once('>'));
    links.find(|(_, attributes)| attributes.split(';').any(is_next)).map(|(url, _)| url.to_owned())
}
