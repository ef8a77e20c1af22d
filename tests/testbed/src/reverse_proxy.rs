//! Real reverse proxies before two replicas of Argo CD, set up by the files in `examples/proxies`.

use std::{fs, net::SocketAddr, path::Path};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::{
    net::{Port, tls::Authority},
    process::{Process, Program, scratch},
    tools,
};

/// What an installed nginx would give. A single process never changes user, but the default group may not exist.
const NGINX_MAIN: &str = "
daemon off; user root root; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
  access_log off;
  client_body_temp_path body; proxy_temp_path proxy;
  fastcgi_temp_path fastcgi; scgi_temp_path scgi; uwsgi_temp_path uwsgi;
  include $file;
}";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Make {
    NginxGrpc,
    NginxGrpcWeb,
    Traefik,
    HaProxy,
}

/// It ends when it is dropped.
pub struct ReverseProxy {
    pub process: Process,
    port: Port,
    _folder: TempDir,
}

impl ReverseProxy {
    /// Each of `edits` replaces a text of the example, and must find it there.
    pub async fn launch(
        make: Make,
        replicas: [SocketAddr; 2],
        authority: &Authority,
        edits: &[(&str, &str)],
    ) -> Result<Self> {
        let (folder, port, identity) = (scratch("proxy")?, Port::reserve()?, authority.issue("proxy")?);
        let inside = |name: &str| folder.path().join(name);
        fs::write(inside("argocd.pem"), identity.certificate + &identity.key)?;
        let names: &[_] = match make {
            Make::NginxGrpc => &["nginx-grpc.conf"],
            Make::NginxGrpcWeb => &["nginx-grpc-web.conf"],
            Make::Traefik => &["traefik.yaml", "traefik-routes.yaml"],
            Make::HaProxy => &["haproxy.cfg"],
        };
        let local = [
            ("argocd-0.example.com:8080", replicas[0].to_string()),
            ("argocd-1.example.com:8080", replicas[1].to_string()),
            ("0.0.0.0:443", port.to_string()),
            ("/etc/proxy", folder.path().display().to_string()),
        ];
        let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/proxies");
        let mut texts =
            names.iter().map(|name| fs::read_to_string(examples.join(name))).collect::<Result<Vec<_>, _>>()?;
        for (old, new) in local.iter().map(|(old, new)| (*old, new.as_str())).chain(edits.iter().copied()) {
            ensure!(texts.iter().any(|text| text.contains(old)), "the example for {make:?} lacks {old:?}");
            texts.iter_mut().for_each(|text| *text = text.replace(old, new));
        }
        names.iter().zip(texts).try_for_each(|(name, text)| fs::write(inside(name), text))?;

        let program = async |name| anyhow::Ok(Program::new(name, tools::find(name).await?));
        let program = match make {
            Make::NginxGrpc | Make::NginxGrpcWeb => {
                fs::write(inside("nginx.conf"), NGINX_MAIN.replace("$file", names[0]))?;
                program("nginx").await?.flag("-p", folder.path()).flag("-e", "stderr").flag("-c", inside("nginx.conf"))
            }
            Make::Traefik => program("traefik").await?.flag("--configFile", inside(names[0])),
            Make::HaProxy => program("haproxy").await?.args(["-db"]).flag("-f", inside(names[0])),
        };
        let process = program.spawn()?;
        process.ready(|| port.probe()).await?;
        Ok(Self { process, port, _folder: folder })
    }

    pub fn address(&self) -> SocketAddr {
        self.port.address()
    }
}
