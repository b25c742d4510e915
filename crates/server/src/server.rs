//! Starting and stopping.

use std::net::SocketAddr;
use std::sync::Arc;

use reflexion_gate::{Gate, GateError};
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use crate::app::App;
use crate::delivery::{self, Courier};
use crate::recorder::Job;
use crate::{DemoToken, Settings, alerts, demo, listen, nightly, recorder, routes, upkeep};

pub struct Server {
    app: Arc<App>,
    listener: TcpListener,
    address: SocketAddr,
    jobs: mpsc::UnboundedReceiver<Job>,
    couriers: Vec<Courier>,
}

impl Server {
    /// The gate must come from [`Gate::open_to_serve`].
    pub async fn new(gate: Gate, mut settings: Settings) -> Result<Self, GateError> {
        let unusable = |error| {
            GateError::Invalid(format!(
                "cannot listen on `{}`: {error}; give --listen a free HOST:PORT, such as 127.0.0.1:8471",
                settings.listen
            ))
        };
        let listener = TcpListener::bind(settings.listen.trim()).await.map_err(unusable)?;
        let address = listener.local_addr().map_err(unusable)?;
        let destinations = delivery::destinations(&mut settings).map_err(GateError::Invalid)?;
        let (sender, jobs) = mpsc::unbounded_channel();
        let app = Arc::new(App::new(gate, settings, sender)?);
        let mut couriers = Vec::new();
        for destination in destinations {
            couriers.push(Courier::new(&app, destination).await?);
        }
        app.gate.escalations().sweep().await?;
        Ok(Self { app, listener, address, jobs, couriers })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Puts sample steps through the gate, as if over the past week. Fixed tokens are `demo-NAME`.
    pub async fn fill_with_samples(&self, fixed_tokens: bool) -> Result<Vec<DemoToken>, GateError> {
        demo::fill(&self.app.gate, fixed_tokens).await
    }

    /// Calls `ready` when the figures are there, and serves until `stop`.
    pub async fn run(self, ready: impl FnOnce(), stop: impl Future<Output = ()>) -> Result<(), GateError> {
        let Self { app, listener, jobs, couriers, .. } = self;
        let mut monitor = alerts::Monitor::default();
        let starting = async {
            while app.ledger().fold().await? {}
            monitor.look(&app).await
        };
        tokio::pin!(stop);
        tokio::select! {
            started = starting => started?,
            () = &mut stop => return Ok(()),
        }
        let (mut tasks, mut deliveries) = (JoinSet::new(), JoinSet::new());
        tasks.spawn(recorder::run(app.clone(), jobs));
        tasks.spawn(upkeep::follow(app.clone()));
        tasks.spawn(upkeep::tidy(app.clone()));
        tasks.spawn(monitor.run(app.clone()));
        tasks.spawn(nightly::run(app.clone()));
        for courier in couriers {
            deliveries.spawn(courier.run(app.clone()));
        }
        ready();
        let stopping = async {
            stop.await;
            app.stopping.cancel();
        };
        tokio::join!(stopping, listen::serve(listener, routes::all(&app), &app));
        if let Some(bench) = &app.settings.bench {
            bench.stop().await;
        }
        while deliveries.join_next().await.is_some() {}
        tasks.shutdown().await;
        // All that was answered is committed. Closing only leaves a SQLite ledger in one file.
        if let Some(app) = Arc::into_inner(app) {
            let closed = crate::app::soon(app.gate.close_ledger()).await;
            crate::Complaint::default().about("closing the store", &closed);
        }
        Ok(())
    }
}
