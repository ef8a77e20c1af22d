//! Two replicas hand the Lease back and forth.

use anyhow::{Result, ensure};
use tokio::time::{Instant, sleep};

use crate::bench::{
    Options,
    figures::{Failover, Run},
    fleet,
    lookout::Lookout,
    meters::Recorder,
    rig::{Backend, Rig},
    setting::Subject,
};

const HANDOVERS: usize = 3;
const FLAGS: &[&str] = &["--leader-election"];

pub async fn failover(subject: &Subject, options: &Options) -> Result<Run<Failover>> {
    let (rig, size) = (Rig::launch(&subject.crds, Backend::Simulator).await?, options.applications);
    let mut leader = rig.start(subject, FLAGS).await?;
    Recorder::new(&leader).during(rig.adopt(size)).await?;

    let (mut lookout, mut handovers) = (Lookout::open(&rig).await?, Vec::new());
    for release in 0..HANDOVERS {
        let standby = rig.start(subject, FLAGS).await?;
        // Each stop falls at another point between two of the standby's looks at the Lease.
        sleep(options.pause / 5 + options.pause.mul_f64(fastrand::f64() / 10.0)).await;
        let stopped = Instant::now();
        let status = leader.terminate().await?;
        ensure!(status.success(), "the leader ended with {status}\n{}", leader.log_tail());

        // The edit follows the leader's exit, so only the standby can write it. It concerns the last that is listed.
        rig.amend(size - 1, &fleet::release(release)).await?;
        let written = async {
            while !fleet::has_release(&lookout.next().await?, release) {}
            Ok(stopped.elapsed().as_secs_f64())
        };
        handovers.push(Recorder::new(&standby).during(written).await?);
        leader = standby;
    }
    Ok(Run { setting: rig.setting(&subject.description).await?, figures: Failover { applications: size, handovers } })
}
