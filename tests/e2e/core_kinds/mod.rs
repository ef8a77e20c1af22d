//! Cluster, Project and Application, from manifest to Argo CD and back.

mod absence;
mod application;
mod bad_input;
mod connection;
mod fields;
mod identity;
mod life;
mod other_writers;
mod project;
mod samples;
