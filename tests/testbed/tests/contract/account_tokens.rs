//! Local accounts' tokens.

use testbed::wire::account::*;

use crate::fixture::*;

#[tokio::test]
async fn an_account_manages_its_own_tokens_and_a_reused_id_revives_the_old_jwt() -> Result<()> {
    let argocd = Fixture::new().await?;
    let (mut own, name) = (argocd.user(&[]).await?.accounts(), argocd.name.clone());
    let create = CreateTokenRequest { name: name.clone(), expires_in: 60, id: "ci".into() };
    let delete = DeleteTokenRequest { name: name.clone(), id: "ci".into() };
    let jwt = own.create_token(create.clone()).await?.into_inner().token;
    assert!(argocd.accepts(&jwt).await?);
    assert_refused(own.create_token(create.clone()).await, Unknown, "account already has token with id 'ci'");
    let for_another = CreateTokenRequest { name: "admin".into(), ..create.clone() };
    assert_refused(own.create_token(for_another).await, PermissionDenied, "accounts, update, admin");
    let account = own.get_account(GetAccountRequest { name }).await?.into_inner();
    let token = account.tokens.iter().find(|token| token.id == "ci").context("it is not listed")?;
    assert!(account.enabled && account.capabilities.contains(&"apiKey".into()));
    assert_eq!(token.expires_at - token.issued_at, 60);

    own.delete_token(delete.clone()).await?;
    assert!(!argocd.accepts(&jwt).await?);
    assert_refused(own.delete_token(delete).await, NotFound, "token with id 'ci' does not exist");
    own.create_token(create).await?;
    assert!(argocd.accepts(&jwt).await?);

    let absent = GetAccountRequest { name: "absent".into() };
    assert_refused(own.get_account(absent.clone()).await, PermissionDenied, "accounts, get, absent");
    assert_refused(argocd.admin().accounts().get_account(absent).await, NotFound, "account 'absent' does not exist");
    Ok(())
}

#[tokio::test]
async fn a_new_password_voids_a_token_that_stays_listed() -> Result<()> {
    let argocd = Fixture::new().await?;
    argocd.password_account(&argocd.name, "first", &[]).await?;
    let request = CreateTokenRequest { name: argocd.name.clone(), expires_in: 0, id: "ci".into() };
    let jwt = argocd.admin().accounts().create_token(request).await?.into_inner().token;
    // A change within the second that the token was issued in does not count.
    eventually("the token to be void", || async {
        argocd.change_password(&argocd.name, &testbed::random_secret()).await?;
        ensure!(!argocd.accepts(&jwt).await?, "it is accepted");
        Ok(())
    })
    .await?;
    assert!(argocd.account_tokens(&argocd.name).await?.iter().any(|token| token.id == "ci"));
    Ok(())
}
