//! Follows the resources as `kubectl get --watch` does. A row costs the API server far less than a whole resource.

use std::{collections::BTreeSet, pin::pin};

use anyhow::{Context, Result, ensure};
use futures::{AsyncBufReadExt, TryStreamExt};
use http::{Method, Request, header::ACCEPT};
use serde_json::Value;
use testbed::PATIENCE;
use tokio::time::{Instant, timeout_at};

use super::rig::{APPLICATIONS, Rig};

/// The resources of one type, sorted by whether some columns show a value.
pub struct Table<'a> {
    rig: &'a Rig,
    collection: &'a str,
    positions: Vec<usize>,
    value: &'a str,
    version: String,
    matching: BTreeSet<String>,
    lagging: BTreeSet<String>,
}

impl Rig {
    /// Waits until there are exactly `size` Applications, and each is True in these columns.
    pub async fn all_are(&self, columns: &[&str], size: usize) -> Result<()> {
        self.table(APPLICATIONS, columns, "True").await?.until_all(size).await
    }

    pub async fn table<'a>(&'a self, collection: &'a str, columns: &[&str], value: &'a str) -> Result<Table<'a>> {
        let listed = list(self, collection).await?;
        let position = |column: &&str| {
            let mut definitions = listed["columnDefinitions"].as_array().into_iter().flatten();
            definitions.position(|it| it["name"] == *column).with_context(|| format!("no column {column}"))
        };
        let positions = columns.iter().map(position).collect::<Result<_>>()?;
        let (version, matching, lagging) = Default::default();
        let mut table = Table { rig: self, collection, positions, value, version, matching, lagging };
        table.take_listing(&listed);
        Ok(table)
    }
}

impl Table<'_> {
    /// Waits until there are exactly `size` resources, and all show the value.
    ///
    /// It fails when it has come no closer for a while, so that a large fleet may take as long as it needs.
    pub async fn until_all(&mut self, size: usize) -> Result<()> {
        let (mut least, mut since) = (self.distance(size), Instant::now());
        while least > 0 {
            let watch = request(self.collection, &format!("watch=true&resourceVersion={}", self.version))?;
            let mut events = pin!(self.rig.plane.client().request_stream(watch).await?.lines());
            while least > 0 {
                let Ok(line) = timeout_at(since + PATIENCE, events.try_next()).await else {
                    anyhow::bail!(self.describe_stall(size).await?);
                };
                let Some(line) = line? else { break };
                let event: Value = serde_json::from_str(&line)?;
                if event["type"] == "ERROR" {
                    ensure!(event["object"]["code"] == 410, "the watch failed: {event}");
                    // In a burst, the API server's history is soon too short.
                    self.take_listing(&list(self.rig, self.collection).await?);
                    least = least.min(self.distance(size));
                    break;
                }
                self.take_in(&event["object"], event["type"] != "DELETED");
                if self.distance(size) < least {
                    (least, since) = (self.distance(size), Instant::now());
                }
            }
        }
        Ok(())
    }

    fn distance(&self, size: usize) -> usize {
        let surplus = (self.matching.len() + self.lagging.len()).saturating_sub(size);
        size.saturating_sub(self.matching.len()) + surplus
    }

    fn take_listing(&mut self, table: &Value) {
        (self.matching, self.lagging) = Default::default();
        self.take_in(table, true);
    }

    fn take_in(&mut self, table: &Value, exists: bool) {
        table["metadata"]["resourceVersion"].as_str().unwrap_or_default().clone_into(&mut self.version);
        for cells in table["rows"].as_array().into_iter().flatten().map(|row| &row["cells"]) {
            let name = cells[0].as_str().unwrap_or_default();
            self.matching.remove(name);
            self.lagging.remove(name);
            let matches = self.positions.iter().all(|&at| cells[at] == self.value);
            (if matches { &mut self.matching } else { &mut self.lagging }).extend(exists.then(|| name.to_owned()));
        }
    }

    async fn describe_stall(&self, size: usize) -> Result<String> {
        let (done, others) = (self.matching.len(), self.lagging.len());
        let stall = format!("the provider did not settle on {size} resources: {done} are done, and {others} are not");
        let Some(name) = self.lagging.first().or(self.matching.first()) else { return Ok(stall) };
        let resource = self.rig.send(Method::GET, &format!("{}/{name}", self.collection), &Value::Null).await?;
        Ok(format!("{stall}\n{name} has the conditions {:#}", resource["status"]["conditions"]))
    }
}

async fn list(rig: &Rig, collection: &str) -> Result<Value> {
    // Version 0 has the API server answer from its cache, and not read the whole fleet from etcd.
    Ok(rig.plane.client().request(request(collection, "resourceVersion=0")?).await?)
}

fn request(collection: &str, query: &str) -> Result<Request<Vec<u8>>> {
    let request = Request::get(format!("{collection}?includeObject=None&{query}"));
    Ok(request.header(ACCEPT, "application/json;as=Table;g=meta.k8s.io;v=v1").body(Vec::new())?)
}
