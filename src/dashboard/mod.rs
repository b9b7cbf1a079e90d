//! A local server for the pages of `report`: it answers any view on demand, and follows live runs.
//!
//! Invariants: it changes no answer and no record. It listens only on loopback. It answers only
//! requests that name a loopback host and bear a key: see `access`.

mod access;
mod latest;
mod reply;
mod routes;
mod visualiser;

use std::net::{Ipv4Addr, TcpListener};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use tiny_http::{Method, Server};

use self::access::Keys;
use self::latest::Latest;
use self::reply::Reply;
use self::routes::Routes;
use crate::base::Error;
use crate::report::contest::Request;
use crate::solve::Cancel;
use crate::tasks::{Folder, Selection};

/// A browser asks for six things at once, and a judge may take long over a picture.
const THREADS: usize = 8;
const CANCEL_POLL: Duration = Duration::from_millis(100);

pub(crate) struct Dashboard {
    server: Server,
    routes: Routes,
    /// The front page's address, including the secret token.
    pub(crate) url: String,
}

impl Dashboard {
    /// Listens on `port`, or on a free one for 0, and reads the history. `folder` is the one that
    /// `selection` names.
    pub(crate) fn open(
        (selection, folder): (Selection, Folder),
        request: Request,
        port: u16,
    ) -> Result<Self, Error> {
        let refuse = |cause: &dyn std::fmt::Display| {
            Error::cannot_start(format_args!("cannot listen on port {port}: {cause}"))
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|it| refuse(&it))?;
        // Connections inherit this. Without it, the end of a reply may wait 40 ms to be sent.
        let _ = rustix::net::sockopt::set_tcp_nodelay(&listener, true);
        let (address, keys) = (listener.local_addr().map_err(|it| refuse(&it))?, Keys::new()?);
        let url = format!("http://{address}/{}/", keys.token());
        let latest = Latest::read(selection, folder, Arc::new(request))?;
        let server = Server::from_listener(listener, None).map_err(|it| refuse(&it))?;
        Ok(Self { server, routes: Routes { keys, latest }, url })
    }

    /// Answers requests until it is cancelled.
    pub(crate) fn serve(&self, cancel: &Cancel) {
        thread::scope(|scope| {
            for _ in 0..THREADS {
                scope.spawn(|| self.server.incoming_requests().for_each(|it| self.answer(it)));
            }
            while !cancel.is_cancelled() {
                thread::sleep(CANCEL_POLL);
            }
            (0..THREADS).for_each(|_| self.server.unblock());
        });
    }

    fn answer(&self, request: tiny_http::Request) {
        let mut hosts = request.headers().iter().filter(|header| header.field.equiv("Host"));
        let host = hosts.next().filter(|_| hosts.next().is_none()).map(|it| it.value.as_str());
        let reply = match host.filter(|host| access::is_loopback(host)) {
            None => Reply::error(403, "the dashboard answers only to 127.0.0.1 and localhost"),
            Some(_) if !matches!(request.method(), Method::Get | Method::Head) => {
                Reply::error(405, "the dashboard is read-only")
            }
            Some(host) => {
                catch_unwind(AssertUnwindSafe(|| self.routes.answer(host, request.url())))
                    .unwrap_or_else(|_| {
                        Reply::error(500, "runner failed; its terminal has the cause")
                    })
            }
        };
        // Sending fails if the browser has closed the connection, which is harmless.
        let _ = request.respond(reply.into_response());
    }
}
