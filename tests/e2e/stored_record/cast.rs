//! What was declared to the release: a resource of every kind.

use crate::support::{
    specimen::{Kind, Specimen},
    *,
};

/// Makes the project and the account that the resources name, and returns what they declare.
pub async fn prepare(scene: &Scene) -> Result<Vec<Specimen>> {
    scene.open_project("$name", &["$name-old-token"]).await?;
    scene.argocd.account(&scene.expand("$name-old-accounttoken"), &[]).await?;
    let specimen = |kind: Kind| {
        let place = match kind {
            Kind::Cluster => "$server",
            Kind::GpgKey => "77",
            Kind::RepositoryCertificate => "released.test",
            _ if kind.is_template() => "https://$name.test/team",
            _ if kind.is_token() => "",
            _ => "$name",
        };
        // The scene has a Secret called `$name-cluster` already.
        let name = format!("{}-old-{}", scene.name, kind.name().to_lowercase());
        Specimen::new(kind, &name, &scene.expand(place))
    };
    Ok(Kind::ALL.map(specimen).into())
}
