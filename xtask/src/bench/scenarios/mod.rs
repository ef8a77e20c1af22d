//! One file for each scenario.

mod churn;
mod failover;
mod floor;
mod import;
mod plan;
mod scale;
mod side_by_side;

pub use self::{
    churn::churn, failover::failover, floor::floor, import::import, plan::plan, scale::scale,
    side_by_side::side_by_side,
};
