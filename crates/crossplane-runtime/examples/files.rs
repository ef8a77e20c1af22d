// provider-files keeps files as manifests declare them, beneath the folder that it is started in.
// `files crds` prints its CRDs. With no argument it runs, and finds Kubernetes through KUBECONFIG.

use std::{error::Error, io::ErrorKind, path::PathBuf, sync::Arc};

use crossplane_runtime::{
    api::{
        Definition, Failure, Key, ProviderApi, Result,
        crd::{Column, object, schema_of},
    },
    config::{Backend, ConfigController, Pool, Pooled, Unhealthy, config_crd, usage_crd},
    controller::{Controller, Engine, Kubernetes, Metrics, Secrets, Settings},
    managed::{self, Assessment, Deletion, Intent, Kind, Observation, Reconciler},
    managed_types, provider_api,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::{fs, io::AsyncWriteExt};
use tokio_util::sync::CancellationToken;

const PROVIDER: &ProviderApi = provider_api!("provider-files", "files.example.org");
const CATEGORY: &str = "files";

/// Where the files are.
#[derive(Deserialize, JsonSchema)]
struct ConfigSpec {
    /// The name of a folder that exists.
    folder: String,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
struct ConfigStatus {
    /// Whether the folder is read-only.
    #[serde(default)]
    locked: bool,
}

/// The external system. Its "client" is just the path of a config's folder.
struct Disk {
    root: PathBuf,
}

impl Backend for Disk {
    type Spec = ConfigSpec;
    type Settings = String;
    type Client = PathBuf;
    type Status = ConfigStatus;

    async fn settings(_: &Key, spec: &ConfigSpec, _: &Secrets) -> Result<String> {
        plain_name(&spec.folder)
    }

    fn open(&self, folder: &String) -> Result<PathBuf> {
        Ok(self.root.join(folder))
    }

    fn server(folder: &String) -> String {
        folder.clone()
    }

    async fn probe(folder: &PathBuf) -> Result<ConfigStatus, Unhealthy> {
        let found = fs::metadata(folder).await;
        let found = found.map_err(|error| Unhealthy { reason: "Unreachable", message: error.to_string() })?;
        Ok(ConfigStatus { locked: found.permissions().readonly() })
    }
}

/// Refuses a name that could lead out of its folder.
fn plain_name(name: &str) -> Result<String> {
    if name.is_empty() || name.starts_with('.') || name.contains('/') {
        return Err(Failure::new(format!("{name:?} is not a plain name; write it with no slash or leading dot")));
    }
    Ok(name.to_owned())
}

#[derive(Deserialize, JsonSchema)]
struct Parameters {
    /// The file's text.
    content: String,
}

/// A file as it is, or as it should be.
struct Text {
    name: String,
    content: String,
}

/// The one kind. Its external name is the file's name.
struct File;

type Context<'a> = managed::Context<'a, Pool<Disk>>;

impl Kind<Pool<Disk>> for File {
    type Id = String;
    type Wanted = Text;
    type Live = Text;

    const DEFINITION: &'static Definition = &Definition {
        types: managed_types!("text", "files.example.org", "File", "files"),
        description: "A text file.",
        for_provider: || Ok(schema_of::<Parameters>()),
        at_provider: || Ok(object("", json!({"bytes": {"type": "integer", "description": "The file's length."}}))),
        references: || Ok(Vec::new()),
        columns: &[Column::EXTERNAL_NAME],
        volatile: &[],
        late_initialized: &[],
        moves: false,
    };

    async fn identify(cx: &Context<'_>) -> Result<String> {
        plain_name(cx.external_name())
    }

    fn canonical(_: &Arc<Pooled<Disk>>, name: &String) -> String {
        name.clone()
    }

    async fn want(cx: &Context<'_>, name: &String) -> Result<(Text, Intent)> {
        let Parameters { content } = cx.parameters()?;
        Ok((Text { name: name.clone(), content }, Intent::default()))
    }

    async fn observe(cx: &Context<'_>, name: &String) -> Result<Observation<Text>> {
        match fs::read_to_string(cx.connection.client().join(name)).await {
            Ok(content) => Ok(Observation::Present(Text { name: name.clone(), content })),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Observation::Absent),
            // Any other error says nothing about the file, so it must not pass for absence.
            Err(error) => Err(Failure::new(error)),
        }
    }

    fn assess(_: &Context<'_>, wanted: &Text, live: &Text) -> Result<Assessment> {
        Ok(Assessment {
            drift: Vec::from_iter((wanted.content != live.content).then(|| "content".to_owned())),
            at_provider: json!({"bytes": live.content.len()}),
            external_name: live.name.clone(),
            ..Assessment::default()
        })
    }

    async fn create(cx: &Context<'_>, wanted: &Text) -> Result<Text> {
        write(cx, wanted, fs::OpenOptions::new().create_new(true)).await
    }

    async fn update(cx: &Context<'_>, wanted: &Text, _: Text) -> Result<Text> {
        write(cx, wanted, fs::OpenOptions::new().truncate(true)).await
    }

    async fn delete(cx: &Context<'_>, live: Text) -> Result<Deletion> {
        fs::remove_file(cx.connection.client().join(live.name)).await.map_err(Failure::new)?;
        Ok(Deletion::Done)
    }
}

async fn write(cx: &Context<'_>, Text { name, content }: &Text, options: &mut fs::OpenOptions) -> Result<Text> {
    let mut file = options.write(true).open(cx.connection.client().join(name)).await.map_err(Failure::new)?;
    file.write_all(content.as_bytes()).await.map_err(Failure::new)?;
    file.flush().await.map_err(Failure::new)?;
    Ok(Text { name: name.clone(), content: content.clone() })
}

pub fn crds() -> Result<Vec<Value>> {
    let own = object("A folder.", json!({"spec": schema_of::<ConfigSpec>(), "status": schema_of::<ConfigStatus>()}));
    let configs = PROVIDER.configs().map(|api| config_crd(PROVIDER, api, CATEGORY, &[&Column::READY], own.clone()));
    let usages = [usage_crd(PROVIDER.legacy_usage, true, CATEGORY), usage_crd(PROVIDER.usage, false, CATEGORY)];
    let files = File::DEFINITION.types.map(|api| File::DEFINITION.crd(api, CATEGORY, File::rules()));
    configs.into_iter().chain(usages).map(Ok).chain(files).collect()
}

pub async fn run(client: kube::Client, root: PathBuf, settings: Settings) -> Result<(), Box<dyn Error>> {
    let kubernetes = Kubernetes { client, manager: PROVIDER.name };
    let metrics = Metrics::new(&mut Default::default());
    let engine = Engine::new(kubernetes, PROVIDER, File::DEFINITION.types.into(), settings, metrics);
    let pool = Pool::new(engine.clone(), Disk { root });
    let controllers: Vec<Arc<dyn Controller>> =
        vec![Arc::new(ConfigController::new(pool.clone())), Arc::new(Reconciler::<_, File>::new(pool)?)];
    Ok(engine.run(controllers, &CancellationToken::new()).await?)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    if std::env::args().nth(1).is_some_and(|command| command == "crds") {
        println!("{}", json!({"apiVersion": "v1", "kind": "List", "items": crds()?}));
        return Ok(());
    }
    run(crossplane_runtime::controller::connect().await?, std::env::current_dir()?, Settings::default()).await
}
