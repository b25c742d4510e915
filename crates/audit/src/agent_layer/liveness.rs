//! Gathers the records of agents' runs: the ledger's, and those in the project's database.

use jiff::Timestamp;
use reflexion_agents::Definitions;
use reflexion_agents::liveness::{self, Record, run_columns};
use reflexion_core::{Angle, Inspection};
use reflexion_hosts::{Coverage, Declared, Host};
use reflexion_ledger::LedgerError;

use super::recorded_runs;
use crate::database::{self, Rows, quoted};
use crate::promises::kinds::sql;
use crate::promises::{Halt, World};
use crate::scene::Scene;

const SQLITE_COLUMNS: &str = "select t.name as tab, c.name as col from sqlite_master t, pragma_table_info(t.name) c \
                              where t.type = 'table' and t.sql not like 'create virtual%' order by 1";
const POSTGRES_COLUMNS: &str = "select table_name as tab, column_name as col from information_schema.columns \
                                where table_schema = current_schema() order by 1";

pub async fn examine(scene: &Scene<'_>) -> Inspection {
    let (world, project) = (scene.world, &scene.world.options.project);
    if !world.options.wants(liveness::RULES) {
        return Inspection::default();
    }
    let definitions = Definitions::read(project);
    if definitions.iter().next().is_none()
        && project.config.routing.agents.is_empty()
        && !project.config.liveness.is_set
    {
        return Inspection::default();
    }
    let is_gated =
        |host: &Host| Declared::read(*host, &project.root).is_ok_and(|it| matches!(it.gate, Coverage::Whole(_)));
    let gated: Vec<_> = Host::ALL.into_iter().filter(is_gated).map(|host| format!(".{}", host.name())).collect();
    let inspect = async || liveness::inspect(project, &definitions, records(world).await, &gated);
    let first = inspect().await;
    // An agent may have been at work while the records were read.
    if first.findings.is_empty() { first } else { inspect().await }
}

async fn records(world: &World<'_>) -> Result<Vec<Record>, String> {
    let mut records = vec![from_ledger(world).await.map_err(|error| format!("the ledger cannot be read: {error}"))?];
    let config = &world.options.project.config.liveness;
    match &config.database {
        Some(name) => {
            let record = from_database(world, name, config.query.as_deref()).await;
            let record = record.map_err(|why| format!("[liveness] database cannot be read: {why}"))?;
            records.push(record.ok_or("[liveness] database has no table such as agent_runs; set [liveness] query")?);
        }
        None => {
            for path in database::find_all(&world.dir) {
                records.extend(from_database(world, &world.relative(&path).to_string(), None).await.ok().flatten());
            }
        }
    }
    Ok(records)
}

async fn from_ledger(world: &World<'_>) -> Result<Record, LedgerError> {
    let mut record = Record::new("the ledger", Angle::Log);
    let Some(store) = &world.options.store else { return Ok(record) };
    // What this audit has set off is no sign of life.
    let began = Timestamp::try_from(world.began).unwrap_or(Timestamp::MAX);
    for (agent, times) in recorded_runs::first_and_last(store, began).await? {
        times.into_iter().for_each(|at| record.add(&agent, at));
    }
    Ok(record)
}

/// Without a query, it reads the tables that look like a log of runs. `None` if there is none.
async fn from_database(world: &World<'_>, name: &str, query: Option<&str>) -> Result<Option<Record>, String> {
    let rows = async |query: &str| -> Result<Rows, String> {
        sql::rows(world, name, query, world.options.project.config.qa.timeout).await.map_err(|halt| match halt {
            Halt::Unable(why) => why,
            Halt::Failed { expected, actual } => format!("expected {expected}; {actual}"),
        })
    };
    let is_postgres = name.starts_with("postgres") && name.contains("://");
    let mut queries = Vec::from_iter(query.map(str::to_owned));
    if queries.is_empty() {
        let columns = rows(if is_postgres { POSTGRES_COLUMNS } else { SQLITE_COLUMNS }).await?;
        for columns in columns.chunk_by(|one, next| one["tab"] == next["tab"]) {
            let table = columns[0]["tab"].as_str().unwrap_or_default();
            let names: Vec<_> = columns.iter().filter_map(|column| column["col"].as_str()).collect();
            queries.extend(run_columns(table, &names).map(|(agent, time)| {
                let (agent, time, table) = (quoted(agent), quoted(time), quoted(table));
                format!(
                    "select {agent} as agent, min({time}) as first_run, max({time}) as last_run from {table} group by 1"
                )
            }));
        }
    }
    // An address may hold a password.
    let mut record = Record::new(if is_postgres { "the PostgreSQL database" } else { name }, Angle::Sql);
    for query in &queries {
        record.add_rows(&rows(query).await?)?;
    }
    Ok((!queries.is_empty()).then_some(record))
}
