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

use anyhow::{Context, Result, bail};
use rcgen::KeyPair;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::{Tethered, programs, repository, run};

const STARTUP: Duration = Duration::from_secs(180);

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
            ca_file: folder.join("certs/apiserver.crt"),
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
            format!("--cert-dir={folder}/certs"),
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
        let began = Instant::now();
        while self.ask_if_ready().is_err() {
            if began.elapsed() > STARTUP {
                bail!("the API server did not start. See {}", log.display());
            }
            std::thread::sleep(Duration::from_millis(200));
        }
        Ok(())
    }

    /// Not through kubectl, each start of which would take the processor from the server.
    fn ask_if_ready(&self) -> Result<()> {
        let roots = reqwest::Certificate::from_pem_bundle(&fs::read(&self.ca_file)?)?;
        let client = reqwest::Client::builder()
            .tls_certs_only(roots)
            .no_proxy()
            .timeout(Duration::from_secs(5))
            .build()?;
        let url = format!("https://127.0.0.1:{}/readyz", self.port);
        wait_for(async {
            client
                .get(url)
                .bearer_auth(&self.token)
                .send()
                .await?
                .error_for_status()
                .map(drop)
        })
    }

    pub fn install_crds(&self) -> Result<()> {
        let crds = repository().join("crds");
        self.kubectl(
            &["apply", "--server-side", "-f", &crds.to_string_lossy()],
            "",
        )?;
        self.await_crds()
    }

    pub fn await_crds(&self) -> Result<()> {
        // `kubectl wait` fails on a CRD that has no conditions yet.
        let wait = || {
            self.kubectl(
                &[
                    "wait",
                    "--for=condition=Established",
                    "crd",
                    "--all",
                    "--timeout=60s",
                ],
                "",
            )
        };
        wait().or_else(|_| wait()).or_else(|_| wait()).map(drop)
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
