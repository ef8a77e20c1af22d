//! A name server for which every Service of the cluster is on loopback, and no other name exists.

use std::net::{self, Ipv4Addr};

use anyhow::Result;
use tokio::net::UdpSocket;

const HEADER: usize = 12;
const SERVICES: &[u8] = b"\x03svc\x07cluster\x05local\0";
const TYPE_A: [u8; 2] = [0, 1];
const NO_SUCH_NAME: u8 = 3;

pub async fn serve(socket: net::UdpSocket) -> Result<()> {
    socket.set_nonblocking(true)?;
    let socket = UdpSocket::from_std(socket)?;
    let mut query = [0; 512];
    loop {
        let (length, client) = socket.recv_from(&mut query).await?;
        if let Some(answer) = answer(&query[..length]) {
            socket.send_to(&answer, client).await?;
        }
    }
}

fn answer(query: &[u8]) -> Option<Vec<u8>> {
    let name_length = query.get(HEADER..)?.iter().position(|&byte| byte == 0)? + 1;
    let question = query.get(HEADER..HEADER + name_length + 4)?;
    let (name, type_and_class) = question.split_at(name_length);
    // A Service's name is <service>.<namespace>.svc.cluster.local, and a search domain makes a longer one.
    let exists =
        name.strip_suffix(SERVICES).is_some_and(|labels| labels.iter().filter(|&&byte| byte < b'-').count() == 2);
    let has_record = exists && type_and_class.starts_with(&TYPE_A);

    let authoritative_answer = [0x85, if exists { 0x80 } else { 0x80 | NO_SUCH_NAME }];
    let counts = [0, 1, 0, has_record.into(), 0, 0, 0, 0];
    let mut answer = [&query[..2], &authoritative_answer, &counts, question].concat();
    if has_record {
        let (same_name, lifetime, length) = ([0xc0, HEADER as u8], 30_u32.to_be_bytes(), 4_u16.to_be_bytes());
        answer.extend([&same_name, type_and_class, &lifetime, &length, &Ipv4Addr::LOCALHOST.octets()].concat());
    }
    Some(answer)
}
