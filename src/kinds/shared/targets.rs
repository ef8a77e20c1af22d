//! The kinds that others refer to, their outputs, and the references to them.

use argocd_client::mirror::Shape;
use crossplane_runtime::api::{Output, Reference, Result, Types};

use super::types;

pub const CLUSTER: Types = types!("cluster", "Cluster", "clusters");
pub const PROJECT: Types = types!("projects", "Project", "projects");
pub const REPOSITORY: Types = types!("repositories", "Repository", "repositories");
/// A Project with another name is another project, but these are the same thing at a new address.
pub const MOVING: &[Types] = &[CLUSTER, REPOSITORY];

/// Of a Cluster or a Project.
pub const NAME: Output = Output("name");
/// Of a Cluster.
pub const SERVER: Output = Output("server");
/// Of a Repository.
pub const REPO: Output = Output("repo");

pub fn project(at: Vec<String>) -> Reference {
    Reference::new(at, "project", PROJECT, NAME)
}

/// The references to Clusters in every destination within `shape`.
pub fn of_destinations(shape: Shape) -> Result<Vec<Reference>> {
    let both = |at: Vec<String>| [SERVER, NAME].map(|output| Reference::new(at.clone(), output.0, CLUSTER, output));
    Ok(shape.paths_to(Shape::named("v1alpha1.ApplicationDestination"))?.into_iter().flat_map(both).collect())
}

/// The references of every Application spec within `shape`.
pub fn of_applications(shape: Shape) -> Result<Vec<Reference>> {
    let mut references = of_destinations(shape)?;
    references.extend(shape.paths_to(Shape::named("v1alpha1.ApplicationSpec"))?.into_iter().map(project));
    for holder in ["v1alpha1.ApplicationSource", "v1alpha1.DrySource", "v1alpha1.GitGenerator"] {
        let holders = shape.paths_to(Shape::named(holder))?.into_iter();
        references.extend(holders.map(|at| Reference::new(at, "repoURL", REPOSITORY, REPO)));
    }
    Ok(references)
}
