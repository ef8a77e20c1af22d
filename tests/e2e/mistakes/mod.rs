//! Everyday mistakes in manifests, and where and when each is told.

mod case;
mod schedules;
mod stored;
mod table;
mod warnings;
