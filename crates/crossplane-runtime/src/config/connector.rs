//! What a pass asks of a ProviderConfig.

use crate::api::{Key, Result};

/// Opens the connection that a ProviderConfig describes.
pub trait Connector: Send + Sync + 'static {
    /// What a kind's hooks make their calls with.
    type Connection: Send + Sync;

    /// What to tell of a fight with a resource whose config reaches the same server by another address.
    const ALIAS_ADVICE: &'static str = "";

    /// The connection of the config. A failure says what is wrong with that.
    fn connect(&self, config: &Key) -> impl Future<Output = Result<Self::Connection>> + Send;

    /// Opens it for one resource. A config that is closed to the resource fails before any call is made.
    fn connect_for(&self, config: &Key, _resource: &Key) -> impl Future<Output = Result<Self::Connection>> + Send {
        self.connect(config)
    }

    /// Names the external system, so that two configs that reach the same one are known to.
    fn server(connection: &Self::Connection) -> String;

    /// Names it by the config's own address, which differs if the config says that it is another name of a server.
    fn address(connection: &Self::Connection) -> String {
        Self::server(connection)
    }

    /// Whether the config keeps all its resources from taking over objects that they did not create.
    fn forbids_adoption(_connection: &Self::Connection) -> bool {
        false
    }

    /// Says which object a resource stands for: with `None` before it is read, so that no change is missed, and then
    /// with its digest. The connector may wake the resource when the object differs, and confirm it while it does not.
    fn expect(_connection: &Self::Connection, _resource: &Key, _canonical: &str, _digest: Option<u128>) {}
}
