//! Reading and writing ApplicationSets, and what their controller generates.

use testbed::wire::{applicationset::*, cluster::ClusterUpdateRequest};

use crate::{clusters::register, fixture::*};

pub fn list(suffixes: &[&str]) -> ListGenerator {
    let element = |suffix| Json { raw: Some(format!(r#"{{"suffix":"{suffix}"}}"#).into()) };
    ListGenerator { elements: suffixes.iter().map(element).collect(), ..default() }
}

/// A set whose Applications are named after the test and the parameter `suffix`.
pub fn set_of(argocd: &Fixture, suffixes: &[&str], edit: impl FnOnce(&mut ApplicationSetSpec)) -> ApplicationSet {
    let metadata = ApplicationSetTemplateMeta { name: text(format!("{}-{{{{suffix}}}}", argocd.name)), ..default() };
    let mut spec = ApplicationSetSpec {
        generators: vec![ApplicationSetGenerator { list: Some(list(suffixes)), ..default() }],
        template: Some(ApplicationSetTemplate { metadata: Some(metadata), spec: argocd.app(|_| {}).spec }),
        ..default()
    };
    edit(&mut spec);
    ApplicationSet { metadata: named(&argocd.name), spec: Some(spec), status: None }
}

pub async fn put(argocd: &Fixture, set: ApplicationSet, upsert: bool) -> Reply<ApplicationSet> {
    let request = ApplicationSetCreateRequest { applicationset: Some(set), upsert, dry_run: false };
    argocd.admin().application_sets().create(request).await
}

fn template(spec: &mut ApplicationSetSpec) -> &mut ApplicationSpec {
    spec.template.as_mut().unwrap().spec.as_mut().unwrap()
}

async fn generated(argocd: &Fixture, suffix: &str) -> Result<Application> {
    let name = format!("{}-{suffix}", argocd.name);
    eventually(&name, || async { argocd.application(&name).await?.context("not generated") }).await
}

async fn condition(argocd: &Fixture, kind: &str) -> Result<ApplicationSetCondition> {
    eventually(kind, || async {
        let conditions = argocd.application_set(&argocd.name).await?.and_then(|set| set.status).unwrap().conditions;
        let holds = |condition: &&ApplicationSetCondition| (condition.r#type(), condition.status()) == (kind, "True");
        conditions.iter().find(holds).cloned().with_context(|| format!("{conditions:?}"))
    })
    .await
}

#[tokio::test]
async fn not_found_proves_a_set_absent_and_a_denial_proves_it_present() -> Result<()> {
    let argocd = Fixture::new().await?;
    let mut sets = argocd.user(&[]).await?.application_sets();
    let get = ApplicationSetGetQuery { name: argocd.name.clone(), ..default() };
    let delete = ApplicationSetDeleteRequest { name: argocd.name.clone(), ..default() };
    assert_refused(sets.get(get.clone()).await, NotFound, "error getting ApplicationSet: ");
    assert_refused(sets.delete(delete.clone()).await, NotFound, "error getting ApplicationSets: ");

    put(&argocd, set_of(&argocd, &["a"], |_| {}), false).await?;
    assert_refused(sets.get(get.clone()).await, PermissionDenied, "applicationsets, get, default/");
    assert_refused(sets.delete(delete).await, PermissionDenied, "applicationsets, delete, default/");
    let elsewhere = ApplicationSetGetQuery { appset_namespace: "other".into(), ..get };
    assert_refused(sets.get(elsewhere).await, Unknown, "namespace 'other' is not permitted");
    Ok(())
}

#[tokio::test]
async fn a_generated_application_loses_a_null_and_has_a_large_integer_rounded() -> Result<()> {
    let argocd = Fixture::new().await?;
    let values = |json: &'static str| Some(RawExtension { raw: Some(json.into()) });
    let values_object = values(r#"{"id":9007199254740993,"off":null}"#);
    let helm = Some(ApplicationSourceHelm { values_object, ..default() });
    put(&argocd, set_of(&argocd, &["a"], |spec| source(template(spec)).helm = helm), false).await?;

    let found = generated(&argocd, "a").await?.spec.and_then(|spec| spec.source?.helm?.values_object);
    assert_eq!(found, values(r#"{"id":9007199254740992}"#));
    Ok(())
}

#[tokio::test]
async fn a_set_needs_known_generators_and_a_project_that_exists() -> Result<()> {
    let argocd = Fixture::new().await?;
    let attempt = async |edit: fn(&mut ApplicationSetSpec)| put(&argocd, set_of(&argocd, &["a"], edit), false).await;

    assert_refused(attempt(|spec| spec.generators.push(default())).await, Unknown, "contains unrecognized generators");
    assert_refused(attempt(|spec| template(spec).project = text("{{p}}")).await, Unknown, "templated `project` fields");
    assert_refused(attempt(|spec| template(spec).project = text("absent")).await, InvalidArgument, "does not exist");
    assert_refused(attempt(|spec| template(spec).project = None).await, Unknown, "resource name may not be empty");
    Ok(())
}

#[tokio::test]
async fn only_an_upsert_without_a_resource_version_changes_a_set_and_it_never_removes_a_label() -> Result<()> {
    let argocd = Fixture::new().await?;
    let labelled = |key| {
        let mut set = set_of(&argocd, &["a"], |spec| template(spec).sync_policy = Some(default()));
        set.metadata.as_mut().unwrap().labels = pairs(&[(key, "x")]);
        set
    };
    let mut created = put(&argocd, labelled("first"), false).await?.into_inner();
    put(&argocd, labelled("first"), false).await?;

    assert_refused(put(&argocd, created.clone(), true).await, Internal, "resourceVersion should not be set");
    assert_refused(put(&argocd, labelled("second"), false).await, InvalidArgument, "ApplicationSet spec is different");
    let upserted = put(&argocd, labelled("second"), true).await?.into_inner();
    assert_eq!(upserted.metadata.unwrap().labels, pairs(&[("first", "x"), ("second", "x")]));

    let spec = created.spec.as_mut().unwrap();
    assert_eq!(template(spec).sync_policy, Some(default()));
    let unset = spec.generators[0].list.clone().unwrap().template.unwrap();
    assert_eq!(unset.spec.unwrap().destination.unwrap().server, text(""));
    Ok(())
}

#[tokio::test]
async fn a_set_owns_its_applications_and_takes_them_along() -> Result<()> {
    let argocd = Fixture::new().await?;
    put(&argocd, set_of(&argocd, &["a", "b"], |_| {}), false).await?;
    generated(&argocd, "b").await?;
    let metadata = generated(&argocd, "a").await?.metadata.unwrap();
    let owner = &metadata.owner_references[0];
    assert_eq!((owner.kind(), owner.name(), owner.controller()), ("ApplicationSet", argocd.name.as_str(), true));
    assert_eq!(metadata.finalizers, [CASCADE]);
    assert_eq!(condition(&argocd, "ResourcesUpToDate").await?.reason(), "ApplicationSetUpToDate");

    put(&argocd, set_of(&argocd, &["a"], |_| {}), true).await?;
    argocd.gone(&format!("{}-b", argocd.name)).await?;
    argocd.delete_application_set(&argocd.name).await?;
    argocd.gone(&format!("{}-a", argocd.name)).await
}

#[tokio::test]
async fn a_generated_application_that_is_invalid_is_an_error_of_the_set() -> Result<()> {
    let argocd = Fixture::new().await?;
    let unknown = Some(ApplicationDestination { name: text("unknown"), ..default() });
    put(&argocd, set_of(&argocd, &["a"], |spec| template(spec).destination = unknown), false).await?;

    let error = condition(&argocd, "ErrorOccurred").await?;
    assert_eq!(error.reason(), "ApplicationValidationError");
    assert!(error.message().contains("there are no clusters with this name: unknown"), "{error:?}");
    Ok(())
}

#[tokio::test]
async fn a_matrix_with_the_cluster_generator_follows_the_registered_clusters() -> Result<()> {
    let argocd = Fixture::new().await?;
    let (target, labels) = (register(&argocd).await?, pairs(&[("test", &argocd.name)]));
    let cluster = Cluster { server: text(target.url()), labels, ..default() };
    let selector = Some(LabelSelector { match_labels: cluster.labels.clone(), ..default() });
    let labelling = ClusterUpdateRequest { cluster: Some(cluster), updated_fields: vec!["labels".into()], id: None };
    argocd.admin().clusters().update(labelling).await?;
    let generators = vec![
        ApplicationSetNestedGenerator { clusters: Some(ClusterGenerator { selector, ..default() }), ..default() },
        ApplicationSetNestedGenerator { list: Some(list(&["a"])), ..default() },
    ];
    let matrix = |spec: &mut ApplicationSetSpec| {
        spec.generators =
            vec![ApplicationSetGenerator { matrix: Some(MatrixGenerator { generators, template: None }), ..default() }];
        template(spec).destination.as_mut().unwrap().server = text("{{server}}");
    };
    put(&argocd, set_of(&argocd, &[], matrix), false).await?;

    assert_eq!(generated(&argocd, "a").await?.spec.unwrap().destination.unwrap().server(), target.url());
    argocd.delete_cluster(&target.url()).await?;
    argocd.gone(&format!("{}-a", argocd.name)).await
}

#[tokio::test]
async fn generating_stores_nothing_and_takes_the_right_to_create() -> Result<()> {
    let argocd = Fixture::new().await?;
    let request = ApplicationSetGenerateRequest { application_set: Some(set_of(&argocd, &["a", "b"], |_| {})) };
    let made = argocd.admin().application_sets().generate(request.clone()).await?.into_inner().applications;
    let names = Vec::from_iter(made.iter().flat_map(|app| &app.metadata).map(|metadata| metadata.name().to_owned()));
    assert_eq!(names, ["a", "b"].map(|suffix| format!("{}-{suffix}", argocd.name)));
    assert_eq!(argocd.application_set(&argocd.name).await?, None);
    assert_refused(
        argocd.user(&[]).await?.application_sets().generate(request).await,
        PermissionDenied,
        "permission denied",
    );
    Ok(())
}
