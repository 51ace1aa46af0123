//! A real API server with its etcd.

use std::{
    ffi::OsString,
    fs,
    net::{Ipv4Addr, TcpListener},
    path::{Path, PathBuf},
    process::Command,
    sync::atomic::{AtomicU32, Ordering},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use rcgen::KeyPair;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{Tethered, programs, repository, run};

const PATIENCE: Duration = Duration::from_secs(180);
const PAUSE: Duration = Duration::from_millis(200);

pub struct Kubernetes {
    pub port: u16,
    pub token: String,
    pub kubeconfig: PathBuf,
    pub ca_file: PathBuf,
    /// A `PATH` with kubectl and helm on it.
    pub path: OsString,
    folder: PathBuf,
    etcd_url: String,
    api_server: Option<Tethered>,
    _etcd: Tethered,
}

/// A port for a program that binds it later. It lies below the range from which the system gives
/// ports to others.
pub fn free_port() -> Result<u16> {
    static ASKED: AtomicU32 = AtomicU32::new(0);
    let candidate = || {
        10_000
            + (std::process::id().wrapping_mul(997) + ASKED.fetch_add(1, Ordering::Relaxed))
                % 20_000
    };
    let mut candidates = std::iter::repeat_with(candidate)
        .take(20_000)
        .filter_map(|port| u16::try_from(port).ok());
    candidates
        .find(|port| TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).is_ok())
        .context("no loopback port is free")
}

/// Runs a future from code that may or may not be inside a runtime.
pub(crate) fn wait_for<T: Send>(
    future: impl Future<Output = reqwest::Result<T>> + Send,
) -> Result<T> {
    let work = || {
        Ok(tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?
            .block_on(future)?)
    };
    std::thread::scope(|scope| scope.spawn(work).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Fails with the last error once patience has run out.
fn retry(attempt: impl Fn() -> Result<()>) -> Result<()> {
    let began = Instant::now();
    loop {
        match attempt() {
            Err(_) if began.elapsed() < PATIENCE => std::thread::sleep(PAUSE),
            result => return result,
        }
    }
}

fn is_established(crd: &Value) -> bool {
    let mut conditions = crd["status"]["conditions"].as_array().into_iter().flatten();
    conditions.any(|it| it["type"] == "Established" && it["status"] == "True")
}

impl Kubernetes {
    /// Starts an empty cluster whose files lie in `folder`.
    pub fn start(folder: &Path) -> Result<Self> {
        let path = crate::search_path()?;
        let data = folder.join("etcd");
        if data.exists() {
            fs::remove_dir_all(&data)?;
        }
        fs::create_dir_all(folder)?;
        let etcd_url = format!("http://127.0.0.1:{}", free_port()?);
        let peer_url = format!("http://127.0.0.1:{}", free_port()?);
        let arguments = [
            format!("--data-dir={}", data.display()),
            format!("--listen-client-urls={etcd_url}"),
            format!("--advertise-client-urls={etcd_url}"),
            format!("--listen-peer-urls={peer_url}"),
            format!("--initial-advertise-peer-urls={peer_url}"),
            format!("--initial-cluster=default={peer_url}"),
            "--unsafe-no-fsync".into(),
        ];
        let etcd = programs::locate(&path, "etcd").context("etcd is missing")?;
        let etcd = Tethered::start(&etcd, &arguments, &folder.join("etcd.log"))?;

        // The API server would choose RSA, which slows its start and each handshake.
        let serving = rcgen::generate_simple_self_signed(["127.0.0.1".into(), "localhost".into()])?;
        fs::write(folder.join("serving.crt"), serving.cert.pem())?;
        fs::write(
            folder.join("serving.key"),
            serving.signing_key.serialize_pem(),
        )?;

        let key = KeyPair::generate()?;
        let token = format!("{:x}", Sha256::digest(key.serialize_der()));
        fs::write(folder.join("accounts.key"), key.serialize_pem())?;
        fs::write(folder.join("accounts.pub"), key.public_key_pem())?;
        fs::write(
            folder.join("tokens.csv"),
            format!("{token},admin,1,\"system:masters\"\n"),
        )?;
        let mut cluster = Self {
            port: free_port()?,
            token,
            kubeconfig: folder.join("kubeconfig"),
            ca_file: folder.join("serving.crt"),
            path,
            folder: folder.into(),
            etcd_url,
            api_server: None,
            _etcd: etcd,
        };
        fs::write(
            &cluster.kubeconfig,
            cluster.kubeconfig_for(&cluster.token, cluster.port),
        )?;
        cluster.restart_api_server()?;
        Ok(cluster)
    }

    /// `port` may be that of a relay.
    pub fn kubeconfig_for(&self, token: &str, port: u16) -> String {
        let cluster = json!({
            "server": format!("https://127.0.0.1:{port}"),
            "certificate-authority": self.ca_file,
        });
        json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "sandbox",
            "clusters": [{ "name": "sandbox", "cluster": cluster }],
            "users": [{ "name": "sandbox", "user": { "token": token } }],
            "contexts": [
                { "name": "sandbox", "context": { "cluster": "sandbox", "user": "sandbox" } },
            ],
        })
        .to_string()
    }

    /// Kills the API server if it runs, starts it and waits until it is ready.
    pub fn restart_api_server(&mut self) -> Result<()> {
        self.api_server = None;
        let folder = self.folder.display();
        let log = self.folder.join("kube-apiserver.log");
        let arguments = [
            format!("--etcd-servers={}", self.etcd_url),
            format!("--secure-port={}", self.port),
            format!("--tls-cert-file={folder}/serving.crt"),
            format!("--tls-private-key-file={folder}/serving.key"),
            format!("--token-auth-file={folder}/tokens.csv"),
            format!("--service-account-key-file={folder}/accounts.pub"),
            format!("--service-account-signing-key-file={folder}/accounts.key"),
            format!("--service-account-issuer=https://127.0.0.1:{}", self.port),
            "--bind-address=127.0.0.1".into(),
            "--advertise-address=127.0.0.1".into(),
            "--authorization-mode=RBAC".into(),
            "--service-cluster-ip-range=10.0.0.0/24".into(),
            "--endpoint-reconciler-type=none".into(),
        ];
        let program =
            programs::locate(&self.path, "kube-apiserver").context("kube-apiserver is missing")?;
        self.api_server = Some(Tethered::start(&program, &arguments, &log)?);
        retry(|| self.get("/readyz").map(drop))
            .with_context(|| format!("the API server did not start. See {}", log.display()))
    }

    /// Not through kubectl, each start of which would take the processor from the server.
    fn get(&self, path: &str) -> Result<String> {
        let roots = reqwest::Certificate::from_pem_bundle(&fs::read(&self.ca_file)?)?;
        let client = reqwest::Client::builder()
            .tls_certs_only(roots)
            .no_proxy()
            .timeout(Duration::from_secs(30))
            .build()?;
        let request = client
            .get(format!("https://127.0.0.1:{}{path}", self.port))
            .bearer_auth(&self.token);
        wait_for(async { request.send().await?.error_for_status()?.text().await })
    }

    /// Installs aznet's CRDs.
    pub fn install_crds(&self) -> Result<()> {
        self.install_crds_from("crds")
    }

    /// Installs stand-ins for Cluster and MachinePool. No controller of Cluster API's runs.
    pub fn install_cluster_api_kinds(&self) -> Result<()> {
        self.install_crds_from("tests/sandbox/cluster-api.yaml")
    }

    fn install_crds_from(&self, path: &str) -> Result<()> {
        let path = repository().join(path);
        let arguments = ["apply", "--server-side", "-f", &path.to_string_lossy()];
        self.kubectl(&arguments, "")?;
        self.await_crds()
    }

    /// Waits until the API server serves the kind of every CRD.
    pub fn await_crds(&self) -> Result<()> {
        retry(|| {
            let list = self.get("/apis/apiextensions.k8s.io/v1/customresourcedefinitions")?;
            let list: Value = serde_json::from_str(&list)?;
            for crd in list["items"].as_array().context("no CRDs are listed")? {
                let name = &crd["metadata"]["name"];
                ensure!(is_established(crd), "the CRD {name} is not established");
            }
            Ok(())
        })
    }

    /// A program from the sandbox's `PATH`, aimed at this cluster.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env("PATH", &self.path)
            .env("KUBECONFIG", &self.kubeconfig)
            // kubectl and helm end soon, so collecting their garbage often only costs time.
            .env("GOGC", "800")
            .env("KUBECACHEDIR", self.folder.join("cache"));
        command
    }

    pub fn kubectl(&self, arguments: &[&str], input: &str) -> Result<String> {
        run(self.command("kubectl").args(arguments), input)
    }
}
