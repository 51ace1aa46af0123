//! One test's surroundings: a namespace on a shared API server, with a simulator and an operator of
//! its own.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Child, Command},
    sync::{
        Arc, LazyLock, Mutex,
        atomic::{AtomicU32, Ordering},
    },
    thread::sleep,
    time::{Duration, Instant},
};

use armsim::{Config, Sim};
use reqwest::Method;
use sandbox::{Cloud, Kubernetes};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use crate::fixtures::writes;

pub const AZNET: &str = env!("CARGO_BIN_EXE_aznet");
pub const RESYNC: Duration = Duration::from_millis(700);
/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(240);

const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
static SHARED: LazyLock<Arc<Mutex<Kubernetes>>> = LazyLock::new(|| {
    let kubernetes =
        Kubernetes::start(&Path::new(env!("CARGO_TARGET_TMPDIR")).join("shared")).unwrap();
    kubernetes.install_crds().unwrap();
    kubernetes.install_cluster_api_kinds().unwrap();
    Arc::new(Mutex::new(kubernetes))
});

pub struct World {
    pub sim: Sim,
    pub namespace: String,
    pub kubernetes: Arc<Mutex<Kubernetes>>,
    pub cloud: Arc<Cloud>,
    pub group: &'static str,
    pub operator: Option<Operator>,
    http: reqwest::Client,
    pub folder: TempDir,
}

/// Killed when dropped.
pub struct Operator {
    pub process: Child,
    log: PathBuf,
}

impl Operator {
    /// Sends SIGTERM, and returns whether it ended well.
    pub fn stop(&mut self) -> bool {
        sandbox::run(
            Command::new("sh").args(["-c", "kill $0", &self.process.id().to_string()]),
            "",
        )
        .unwrap();
        self.process.wait().unwrap().success()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }
}

impl Drop for Operator {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
        if std::thread::panicking() {
            let log = self.log();
            eprintln!(
                "the end of the operator's log:\n{}",
                &log[log.floor_char_boundary(log.len().saturating_sub(3000))..]
            );
        }
    }
}

fn unique(prefix: &str) -> String {
    static MADE: AtomicU32 = AtomicU32::new(0);
    format!("{prefix}-{}", MADE.fetch_add(1, Ordering::Relaxed))
}

/// Waits until `look` gives a value. Its last complaint is the failure's message.
#[track_caller]
pub fn eventually<T>(mut look: impl FnMut() -> Result<T, String>) -> T {
    let began = Instant::now();
    loop {
        match look() {
            Ok(value) => return value,
            Err(complaint) => assert!(began.elapsed() < PATIENCE, "gave up waiting: {complaint}"),
        }
        // What has taken long is rarely about to end, and each look costs the API server's time.
        sleep((began.elapsed() / 10).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
    }
}

#[track_caller]
pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    eventually(|| holds().then_some(()).ok_or_else(|| what.to_owned()));
}

/// What an operator's `--listen` port says, or nothing.
pub fn fetch(port: u16, path: &str) -> String {
    static CLIENT: LazyLock<reqwest::Client> =
        LazyLock::new(|| reqwest::Client::builder().no_proxy().build().unwrap());
    RUNTIME
        .block_on(async {
            CLIENT
                .get(format!("http://127.0.0.1:{port}{path}"))
                .send()
                .await?
                .text()
                .await
        })
        .unwrap_or_default()
}

pub fn condition<'a>(object: &'a Value, name: &str) -> &'a Value {
    let mut conditions = object["status"]["conditions"]
        .as_array()
        .into_iter()
        .flatten();
    conditions
        .find(|condition| condition["type"] == name)
        .unwrap_or(&Value::Null)
}

/// The entry of `status.resources` whose ID ends with `name`.
pub fn resource<'a>(status: &'a Value, name: &str) -> &'a Value {
    let mut resources = status["resources"].as_array().into_iter().flatten();
    resources
        .find(|it| it["id"].as_str().unwrap().ends_with(&format!("/{name}")))
        .unwrap_or(&Value::Null)
}

impl World {
    pub fn new() -> Self {
        let mut world = Self::idle();
        world.start(&[]);
        world
    }

    /// With no operator yet.
    pub fn idle() -> Self {
        Self::with(Config::default())
    }

    pub fn with(config: Config) -> Self {
        let folder = TempDir::new().unwrap();
        let cloud = RUNTIME
            .block_on(Cloud::start(folder.path(), config))
            .unwrap();
        Self::on(SHARED.clone(), Arc::new(cloud), &unique("team"), folder)
    }

    /// On an API server of its own, which has no CRDs.
    pub fn alone() -> Self {
        Self::alone_with(Config::default())
    }

    pub fn alone_with(config: Config) -> Self {
        let folder = TempDir::new().unwrap();
        let kubernetes = Arc::new(Mutex::new(Kubernetes::start(folder.path()).unwrap()));
        let cloud = RUNTIME
            .block_on(Cloud::start(folder.path(), config))
            .unwrap();
        Self::on(kubernetes, Arc::new(cloud), "aznet-system", folder)
    }

    /// Another namespace, with the same simulator.
    pub fn beside(&self, namespace: &str) -> Self {
        Self::on(
            self.kubernetes.clone(),
            self.cloud.clone(),
            namespace,
            TempDir::new().unwrap(),
        )
    }

    pub fn on(
        kubernetes: Arc<Mutex<Kubernetes>>,
        cloud: Arc<Cloud>,
        namespace: &str,
        folder: TempDir,
    ) -> Self {
        let roots = reqwest::Certificate::from_pem_bundle(
            &fs::read(&kubernetes.lock().unwrap().ca_file).unwrap(),
        )
        .unwrap();
        let http = reqwest::Client::builder()
            .tls_certs_only(roots)
            .no_proxy()
            .build()
            .unwrap();
        let sim = cloud.server.sim.clone();
        let group = "infrastructure.cluster.x-k8s.io";
        let world = Self {
            sim,
            namespace: namespace.into(),
            kubernetes,
            cloud,
            group,
            operator: None,
            http,
            folder,
        };
        world.add_namespace(namespace);
        world
    }

    pub fn add_namespace(&self, name: &str) {
        let namespace =
            json!({ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": name } });
        let path = format!("/api/v1/namespaces/{name}?fieldManager=test");
        self.request(
            Method::PATCH,
            &path,
            "application/apply-patch+yaml",
            &namespace,
        )
        .unwrap();
    }

    /// A program with the sandbox's environment and no other.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let aimed = self.kubernetes.lock().unwrap().command(program);
        command.env_clear().envs(
            aimed
                .get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        );
        command
            .envs(self.cloud.environment.iter().cloned())
            .env("HOME", self.folder.path());
        command
    }

    pub fn spawn(&self, command: &mut Command) -> Operator {
        let log = self.folder.path().join(unique("operator"));
        Operator {
            process: command.stderr(File::create(&log).unwrap()).spawn().unwrap(),
            log,
        }
    }

    pub fn operator_command(&self, options: &[&str]) -> Command {
        let mut command = self.command(AZNET);
        command
            .args(["run", "--namespace", &self.namespace])
            .args(options);
        if !options
            .iter()
            .any(|it| it.starts_with("--trusted-namespaces"))
        {
            command.args(["--trusted-namespaces", &self.namespace]);
        }
        if !options.contains(&"--resync") {
            command.arg(format!("--resync={}ms", RESYNC.as_millis()));
        }
        command
    }

    /// Kills the operator if there is one, and starts one.
    pub fn start(&mut self, options: &[&str]) {
        self.operator = None;
        self.operator = Some(self.spawn(&mut self.operator_command(options)));
    }

    pub fn kubectl(&self, arguments: &[&str], input: &str) -> Result<String, String> {
        sandbox::run(
            self.command("kubectl")
                .args(["--namespace", &self.namespace])
                .args(arguments),
            input,
        )
        .map_err(|it| it.to_string())
    }

    pub fn request(
        &self,
        method: Method,
        path: &str,
        content_type: &str,
        body: &Value,
    ) -> Result<Value, String> {
        let (port, token) = self
            .kubernetes
            .lock()
            .map(|it| (it.port, it.token.clone()))
            .unwrap();
        let mut request = self
            .http
            .request(method, format!("https://127.0.0.1:{port}{path}"))
            .bearer_auth(token);
        if !body.is_null() {
            request = request
                .header("content-type", content_type)
                .body(body.to_string());
        }
        let reply = RUNTIME
            .block_on(async { request.send().await?.json::<Value>().await })
            .map_err(|error| error.to_string())?;
        if reply["status"] == "Failure" {
            Err(reply["message"].as_str().unwrap().into())
        } else {
            Ok(reply)
        }
    }

    /// Here and below, `name` is an AzureCluster's, or else is `plural:name`.
    pub fn path(&self, name: &str) -> String {
        let (plural, name) = name.split_once(':').unwrap_or(("azureclusters", name));
        format!(
            "/apis/{}/v1beta1/namespaces/{}/{plural}/{name}",
            self.group, self.namespace
        )
    }

    /// For an API server of its own. The shared one has them from the start.
    pub fn install_cluster_api_kinds(&self) {
        let kubernetes = self.kubernetes.lock().unwrap();
        kubernetes.install_cluster_api_kinds().unwrap();
    }

    /// Server-side apply with strict validation, of any namespaced kind.
    pub fn try_apply(&self, manifest: &Value) -> Result<Value, String> {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let version = text(&manifest["apiVersion"]);
        let kind = text(&manifest["kind"]).to_lowercase();
        let plural = kind
            .strip_suffix('y')
            .map_or(format!("{kind}s"), |stem| format!("{stem}ies"));
        let namespace = manifest["metadata"]["namespace"]
            .as_str()
            .unwrap_or(&self.namespace);
        let root = if version == "v1" { "api" } else { "apis" };
        let name = text(&manifest["metadata"]["name"]);
        let path = format!(
            "/{root}/{version}/namespaces/{namespace}/{plural}/{name}?fieldManager=test&force=true&fieldValidation=Strict"
        );
        self.request(
            Method::PATCH,
            &path,
            "application/apply-patch+yaml",
            manifest,
        )
    }

    #[track_caller]
    pub fn apply(&self, manifest: &Value) {
        self.try_apply(manifest).unwrap();
    }

    /// `name` may end in `/status`.
    pub fn patch(&self, name: &str, patch: Value) -> Result<Value, String> {
        self.request(
            Method::PATCH,
            &self.path(name),
            "application/merge-patch+json",
            &patch,
        )
    }

    pub fn annotate(&self, name: &str, key: &str, value: Option<&str>) {
        self.patch(
            name,
            json!({ "metadata": { "annotations": { key: value } } }),
        )
        .unwrap();
    }

    /// Kills the operator too, so that nothing remembers.
    pub fn lose_status(&mut self, name: &str) {
        self.operator = None;
        self.request(
            Method::PATCH,
            &self.path(&format!("{name}/status")),
            "application/json-patch+json",
            &json!([{ "op": "add", "path": "/status", "value": {} }]),
        )
        .unwrap();
    }

    pub fn get(&self, name: &str) -> Result<Value, String> {
        self.request(Method::GET, &self.path(name), "", &Value::Null)
    }

    /// The object, once its status answers its spec and `holds`.
    #[track_caller]
    pub fn wait(&self, name: &str, holds: impl Fn(&Value) -> bool) -> Value {
        eventually(|| {
            let object = self.get(name)?;
            let current =
                object["status"]["observedGeneration"] == object["metadata"]["generation"];
            if current && holds(&object) {
                Ok(object)
            } else {
                Err(format!(
                    "{} {}",
                    condition(&object, "Ready"),
                    object["status"]["notices"]
                ))
            }
        })
    }

    /// The status.
    #[track_caller]
    pub fn ready(&self, name: &str) -> Value {
        self.wait(name, |object| {
            condition(object, "Ready")["status"] == "True"
        })["status"]
            .take()
    }

    #[track_caller]
    pub fn converge(&self, manifest: &Value) -> Value {
        self.apply(manifest);
        self.ready(manifest["metadata"]["name"].as_str().unwrap())
    }

    /// The message of `Ready`, once it has this reason.
    #[track_caller]
    pub fn reason(&self, name: &str, reason: &str) -> String {
        let object = self.wait(name, |object| {
            condition(object, "Ready")["reason"] == reason
        });
        condition(&object, "Ready")["message"]
            .as_str()
            .unwrap_or_default()
            .into()
    }

    /// Waits for the message too, which may change while the objects of one apply arrive.
    #[track_caller]
    pub fn await_message(&self, name: &str, reason: &str, mentions: &str) {
        self.wait(name, |object| {
            let ready = condition(object, "Ready");
            let message = ready["message"].as_str().unwrap_or_default();
            ready["reason"] == reason && message.contains(mentions)
        });
    }

    pub fn begin_deleting(&self, name: &str) {
        self.request(Method::DELETE, &self.path(name), "", &Value::Null)
            .unwrap();
    }

    #[track_caller]
    pub fn gone(&self, name: &str) {
        eventually(|| match self.get(name) {
            Ok(object) => Err(condition(&object, "Ready").to_string()),
            Err(message) => message.contains("not found").then_some(()).ok_or(message),
        });
    }

    #[track_caller]
    pub fn delete(&self, name: &str) {
        self.begin_deleting(name);
        self.gone(name);
    }

    /// Each Event, as its reason and note.
    pub fn events(&self) -> Vec<String> {
        let list = self.request(
            Method::GET,
            &format!(
                "/apis/events.k8s.io/v1/namespaces/{}/events",
                self.namespace
            ),
            "",
            &Value::Null,
        );
        list.unwrap()["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| format!("{} {}", it["reason"], it["note"]))
            .collect()
    }

    #[track_caller]
    pub fn await_event(&self, reason: &str, mentions: &str) {
        let fits =
            |event: &String| event.starts_with(&format!("{reason:?}")) && event.contains(mentions);
        eventually(|| {
            Some(self.events())
                .filter(|events| !events.iter().any(fits))
                .map_or(Ok(()), |events| Err(format!("{events:#?}")))
        });
    }

    /// Waits until the operator has gone back to Azure three times.
    pub fn three_resyncs(&self) {
        for _ in 0..3 {
            let before = self.sim.request_count();
            sleep(RESYNC);
            until("the operator reads Azure again", || {
                self.sim.request_count() > before
            });
        }
    }

    /// No write to Azure or Kubernetes over three resyncs.
    #[track_caller]
    pub fn assert_quiet(&self, name: &str) {
        // Events follow the status that they belong to.
        sleep(RESYNC / 2);
        let state = || {
            (
                self.get(name).unwrap()["metadata"]["resourceVersion"].take(),
                self.events(),
            )
        };
        let before = state();
        let requests = self.sim.request_count();
        self.three_resyncs();
        assert_eq!(writes(&self.sim, requests), [""; 0]);
        assert_eq!(state(), before);
    }
}
