use super::prelude::*;

pub(super) fn routes() -> Vec<Route> {
    let (read, resolve, answer) = (Scope::InterruptsRead, Scope::InterruptsResolve, Takes::Required("Answer"));
    vec![
        Route::new(GET, "interrupts", read, "List the open questions that are the caller's to answer", |call| {
            call.paged(|window| call.service.inbox_of(call.caller, window))
        })
        .gives(200, Page("Interrupt")),
        Route::new(
            GET,
            "pipelines/{pipeline_id}/interrupts pipeline/{pipeline_id}/interrupts",
            read,
            "List a run's questions and signals",
            |call| {
                call.paged(|window| call.service.run_interrupts(call.caller, call.id, call.filter("status"), window))
            },
        )
        .query(&["status"])
        .gives(200, Page("Interrupt")),
        Route::new(GET, "interrupts/{interrupt_id}", read, "Give an interrupt", |call| {
            Ok(Reply::data(call.service.interrupt(call.caller, call.id)?))
        })
        .gives(200, Data("Interrupt")),
        Route::new(POST, "interrupts/{interrupt_id}", resolve, "Answer a question, as a person", |call| {
            Ok(Reply::data(call.service.resolve_interrupt(call.caller, call.id, call.body)?))
        })
        .takes(answer)
        .gives(200, Data("Interrupt")),
        Route::new(
            POST,
            "interrupts/{interrupt_id}/cancel",
            resolve,
            "Withdraw a question, which cancels its run",
            |call| {
                Ok(call.service.cancel_interrupt(call.caller, call.id).map(|()| Reply::done("Interrupt cancelled"))?)
            },
        )
        .gives(200, Done),
        Route::new(
            POST,
            "interrupts/{interrupt_id}/callback",
            Scope::Callback,
            "Call back to a node that waits",
            |call| Ok(Reply::data(call.service.call_back(call.caller, call.id, call.body)?)),
        )
        .takes(answer)
        .gives(200, Data("Interrupt")),
    ]
}
