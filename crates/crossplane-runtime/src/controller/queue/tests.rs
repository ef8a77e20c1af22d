use futures::FutureExt;

use super::*;
use crate::api::SECRET;

const MINUTE: Duration = Duration::from_secs(60);

fn key(name: impl ToString) -> Key {
    Key::new(SECRET, "test", &name.to_string())
}

fn lane(name: &str) -> LaneId {
    LaneId::UsersOf(key(name))
}

fn queue(rate: u32) -> Queue {
    Queue::new(rate, 60 * MINUTE)
}

fn wake(queue: &Queue, name: impl ToString, priority: Priority) {
    queue.wake(&key(name), lane("a"), priority, Duration::ZERO);
}

#[tokio::test(start_paused = true)]
async fn an_edit_goes_ahead_of_polls_and_runs_once() {
    let queue = queue(1);
    for name in ["busy", "first", "second"] {
        wake(&queue, name, Priority::Routine);
    }
    let running = queue.next().await;
    wake(&queue, "second", Priority::Urgent);
    queue.finish(running, Next::Stop);
    let mut order = Vec::new();
    while let Some(turn) = queue.next().now_or_never() {
        order.push(turn.key.name.to_string());
        queue.finish(turn, Next::Stop);
    }
    assert_eq!(order, ["second", "first"]);
}

#[tokio::test(start_paused = true)]
async fn a_change_during_a_pass_brings_another_but_only_afterwards() {
    let queue = queue(10);
    wake(&queue, "x", Priority::Urgent);
    let turn = queue.next().await;
    wake(&queue, "x", Priority::Urgent);
    assert!(queue.next().now_or_never().is_none());
    queue.finish(turn, Next::Stop);
    assert_eq!(queue.next().now_or_never().unwrap().key, key("x"));
}

#[tokio::test(start_paused = true)]
async fn a_full_lane_holds_up_no_other() {
    let queue = queue(2);
    (0..5).for_each(|name| wake(&queue, name, Priority::Urgent));
    let _stalled = [queue.next().await, queue.next().await];
    assert!(queue.next().now_or_never().is_none());
    queue.wake(&key("other"), lane("b"), Priority::Routine, Duration::ZERO);
    assert_eq!(queue.next().now_or_never().unwrap().key, key("other"));
}

#[tokio::test(start_paused = true)]
async fn routine_passes_keep_to_the_rate_after_a_burst() {
    let (queue, start) = (queue(10), Instant::now());
    (0..400).for_each(|name| wake(&queue, name, Priority::Routine));
    for _ in 0..400 {
        queue.finish(queue.next().await, Next::Stop);
    }
    assert_eq!(start.elapsed().as_secs_f64().round(), 30.0);
}

#[tokio::test(start_paused = true)]
async fn failures_back_off_to_one_try_a_minute_until_a_success() {
    let queue = queue(10);
    wake(&queue, "x", Priority::Urgent);
    let mut turn = queue.next().await;
    let mut waits = Vec::new();
    for next in [[Next::Backoff; 8].as_slice(), &[Next::Recheck(Duration::ZERO), Next::Backoff]].concat() {
        let start = Instant::now();
        queue.finish(turn, next);
        turn = queue.next().await;
        waits.push(start.elapsed().as_secs());
    }
    assert_eq!(waits, [1, 2, 4, 8, 16, 32, 60, 60, 0, 1]);
}

#[tokio::test(start_paused = true)]
async fn confirmations_stand_in_for_polls_until_a_full_pass_is_due() {
    let (queue, start) = (queue(10), Instant::now());
    wake(&queue, "x", Priority::Urgent);
    queue.finish(queue.next().await, Next::Poll(MINUTE));
    while tokio::time::timeout(MINUTE / 2, queue.next()).await.is_err() {
        queue.confirm(&key("x"), &lane("a"));
    }
    assert!((30..=60).contains(&(start.elapsed().as_secs() / 60)), "{:?}", start.elapsed());
}

#[tokio::test(start_paused = true)]
async fn a_confirmation_does_not_put_off_a_retry() {
    let (queue, start) = (queue(10), Instant::now());
    wake(&queue, "x", Priority::Urgent);
    queue.finish(queue.next().await, Next::Backoff);
    queue.confirm(&key("x"), &lane("a"));
    queue.next().await;
    assert_eq!(start.elapsed().as_secs(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_confirmation_takes_a_poll_out_of_the_line_but_not_one_that_news_has_joined() {
    let queue = queue(1);
    wake(&queue, "busy", Priority::Urgent);
    let running = queue.next().await;
    let names = ["confirmed", "changed"];
    names.iter().for_each(|name| queue.resume(&key(name), lane("a"), MINUTE));
    assert!(tokio::time::timeout(2 * MINUTE, queue.next()).await.is_err());

    wake(&queue, "changed", Priority::Routine);
    names.iter().for_each(|name| queue.confirm(&key(name), &lane("a")));
    queue.finish(running, Next::Stop);
    let turn = queue.next().now_or_never().unwrap();
    assert_eq!(turn.key, key("changed"));
    queue.finish(turn, Next::Stop);
    assert!(queue.next().now_or_never().is_none());
}

#[tokio::test(start_paused = true)]
async fn found_drift_and_a_deadline_overtake_a_backlog_but_keep_to_the_rate() {
    let (queue, start) = (queue(1), Instant::now());
    wake(&queue, "deadline", Priority::Urgent);
    queue.finish(queue.next().await, Next::Recheck(MINUTE));
    (10..100).for_each(|name| wake(&queue, name, Priority::Routine));
    wake(&queue, "deadline", Priority::Routine);
    (70..100).for_each(|name| wake(&queue, name, Priority::Pressing));
    let mut first = BTreeSet::new();
    for _ in 0..41 {
        let turn = queue.next().await;
        first.insert(turn.key.clone());
        queue.finish(turn, Next::Stop);
    }
    assert_eq!(first, (10..20).chain(70..100).map(key).chain([key("deadline")]).collect());
    assert_eq!(start.elapsed().as_secs(), 30);
}

#[tokio::test(start_paused = true)]
async fn pressing_work_that_never_ends_leaves_room_for_a_retry() {
    let queue = queue(1);
    (10..100).for_each(|name| wake(&queue, name, Priority::Pressing));
    wake(&queue, "retry", Priority::Routine);
    let mut order = Vec::new();
    for _ in 0..5 {
        let turn = queue.next().await;
        order.push(turn.key.name.to_string());
        wake(&queue, &turn.key.name, Priority::Pressing);
        queue.finish(turn, Next::Stop);
    }
    assert_eq!(order, ["10", "11", "12", "retry", "13"]);
}

#[tokio::test(start_paused = true)]
async fn a_bulk_check_holds_back_only_the_polls_of_its_kind_and_only_while_it_goes_on() {
    for (kind, is_held) in [(SECRET.kind, true), ("Other", false)] {
        let queue = queue(10);
        queue.resume(&key("x"), lane("a"), MINUTE);
        for _ in 0..70 {
            queue.hold_polls(lane("a"), kind, Duration::from_secs(3));
            tokio::time::advance(Duration::from_secs(1)).await;
        }
        assert_eq!(queue.next().now_or_never().is_none(), is_held);
        tokio::time::advance(Duration::from_secs(3)).await;
        assert_eq!(queue.next().now_or_never().is_some(), is_held);
    }
}
