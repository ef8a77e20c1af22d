//! One file for each scenario.

mod churn;
mod credentials;
mod failover;
mod floor;
mod import;
mod life;
mod plan;
mod scale;
mod shards;
mod side_by_side;
mod storm;

pub use self::{
    churn::churn, credentials::credentials, failover::failover, floor::floor, import::import, life::life, plan::plan,
    scale::scale, shards::shards, side_by_side::side_by_side,
};
