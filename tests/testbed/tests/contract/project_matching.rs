//! Which sources and destinations a project permits. Other suites judge by the simulator's two matching functions.
//!
//! Each probe is refused for its other half, so no Application is made and no repository is contacted.

use testbed::simulator::{permits_destination, permits_source};

use crate::fixture::*;

const URLS: [&str; 6] = [
    "https://git.test/a/one",
    "https://GIT.test/a/One.git",
    "https://git.test/a/one/deep",
    "https://git.test/b/one",
    "https://git.test:8443/a/one",
    "git@git.test:a/one.git",
];
const NAMESPACES: [&str; 4] = ["", "kube-system", "team-a", "team-b"];

/// Why Argo CD refuses an Application in the project.
async fn refusal(argocd: &Fixture, project: &AppProject, url: &str, namespace: &str) -> Result<String> {
    let probe = argocd.app(|spec| {
        spec.project = project.metadata.as_ref().and_then(|metadata| metadata.name.clone());
        source(spec).repo_url = text(url);
        spec.destination.get_or_insert_default().namespace = text(namespace);
    });
    eventually("the project to be usable", || async {
        let refusal = create(argocd.admin(), &probe).await.err().context("the probe was accepted")?;
        ensure!(refusal.message().contains(" in project '"), "{refusal}");
        Ok(refusal.message().to_owned())
    })
    .await
}

async fn numbered_project(argocd: &Fixture, number: usize, spec: AppProjectSpec) -> Result<AppProject> {
    let project = AppProject { metadata: named(&format!("{}-{number}", argocd.name)), spec: Some(spec), status: None };
    Ok(create_project(argocd.admin(), project, false).await?.into_inner())
}

fn marks(verdicts: impl IntoIterator<Item = bool>) -> String {
    verdicts.into_iter().map(|is_permitted| if is_permitted { '+' } else { '-' }).collect()
}

#[tokio::test]
async fn sources_are_matched_as_normalised_urls_and_a_denial_grants_all_else() -> Result<()> {
    let argocd = Fixture::new().await?;
    // A mark for each of `URLS`.
    let cases: [(&[&str], &str); 19] = [
        (&[], "------"),
        (&["*"], "++++++"),
        (&["**"], "++++++"),
        (&["*.git"], "++++++"),
        (&["!*.git"], "++++++"),
        (&["*", "!**"], "------"),
        (&["https://git.test/*"], "------"),
        (&["https://git.test/**"], "++++--"),
        (&["https://git.test/a/o*"], "++----"),
        (&["https://git.test/*/one"], "++-+--"),
        (&["https://git.test/[ab]/on?"], "++-+--"),
        (&["https://git.test/{a,b}/one"], "------"),
        (&["https://git.test:*/a/one", "https://git.test:**"], "------"),
        (&["ssh://git@git.test/a/*"], "-----+"),
        (&["!ssh://git@git.test/a/*"], "+++++-"),
        (&["!git@git.test:a/*"], "+++++-"),
        (&["!https://git.test/a/ONE.git"], "--++++"),
        (&["https://git.test/a/one", "!https://git.test/a/*"], "--++++"),
        (&["!https://git.test/a/**", "!https://git.test/b/*"], "----++"),
    ];
    for (number, (patterns, expected)) in cases.into_iter().enumerate() {
        let spec = AppProjectSpec { source_repos: patterns.iter().map(|&it| it.into()).collect(), ..default() };
        let (project, mut verdicts) = (numbered_project(&argocd, number, spec.clone()).await?, Vec::new());
        for url in URLS {
            verdicts.push(!refusal(&argocd, &project, url, "team-a").await?.contains("application repo"));
        }
        assert_eq!(marks(verdicts), expected, "the server, of {patterns:?}");
        assert_eq!(marks(URLS.map(|url| permits_source(&spec, url))), expected, "the function, of {patterns:?}");
    }
    Ok(())
}

#[tokio::test]
async fn a_negated_destination_vetoes_or_only_grants_by_where_the_negation_stands() -> Result<()> {
    let argocd = Fixture::new().await?;
    const ALL: [&str; 3] = ["", "*", "*"];
    // Each entry is a name, a server and a namespace, and there is a mark for each of `NAMESPACES`.
    let cases: [(&[[&str; 3]], bool, &str); 17] = [
        (&[ALL], false, "++++"),
        (&[ALL], true, "----"),
        (&[["", "*", ""]], false, "+---"),
        (&[["", "", "*"]], false, "----"),
        (&[["", "https://*", "team-*"]], false, "--++"),
        (&[["", "*", "*-{a,system}"]], false, "-++-"),
        (&[["in-*", "https://else.test", "team-a"]], false, "--+-"),
        (&[["", "*", "!kube-system"]], false, "+-++"),
        (&[["", "*", "team-a"], ["", "*", "!team-*"]], false, "++--"),
        (&[ALL, ["", "https://else.test", "!kube-system"]], false, "++++"),
        (&[ALL, ["in-cluster", "", "!kube-system"]], false, "++++"),
        (&[["", "!https://else.test", "team-a"]], false, "--+-"),
        (&[ALL, ["", "!https://kubernetes.*", "team-a"]], false, "++-+"),
        (&[ALL, ["in-cluster", "!https://kubernetes.*", "team-a"]], false, "++++"),
        (&[ALL, ["", "!https://kubernetes.*", "!team-a"]], false, "--+-"),
        (&[ALL, ["!in-cluster", "", "team-a"]], false, "----"),
        (&[ALL, ["!in-cluster", "*", "team-a"]], false, "--+-"),
    ];
    let cluster = Cluster { name: text("in-cluster"), server: text(IN_CLUSTER), ..default() };
    for (number, (entries, is_scoped, expected)) in cases.into_iter().enumerate() {
        let destinations = entries.iter().map(|entry| {
            let [name, server, namespace] = entry.map(text);
            ApplicationDestination { name, server, namespace }
        });
        let spec = AppProjectSpec {
            destinations: destinations.collect(),
            permit_only_project_scoped_clusters: Some(is_scoped),
            ..default()
        };
        let (project, mut verdicts) = (numbered_project(&argocd, number, spec).await?, Vec::new());
        for namespace in NAMESPACES {
            let refusal = refusal(&argocd, &project, &argocd.git.url(), namespace).await?;
            verdicts.push(!refusal.contains("application destination"));
        }
        assert_eq!(marks(verdicts), expected, "the server, of {entries:?}");
        let computed = NAMESPACES.map(|namespace| permits_destination(&project, &cluster, namespace));
        assert_eq!(marks(computed), expected, "the function, of {entries:?}");
    }
    Ok(())
}
