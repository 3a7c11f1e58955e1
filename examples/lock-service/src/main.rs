//! Tellers move money between accounts. With `--refund`, two are then locked in the wrong order.

mod watched;

use std::process::ExitCode;
use std::{env, thread};
use watched::{Watched, Watcher};

const ACCOUNTS: usize = 5;
const TELLERS: usize = 4;
const TRANSFERS: usize = 1000;

type Account<'a> = Watched<'a, i64>;

/// Locks the account with the lower number first.
fn transfer(accounts: &[Account], from: usize, to: usize, amount: i64) {
    let mut first = accounts[from.min(to)].lock();
    let mut second = accounts[from.max(to)].lock();
    let amount = if from < to { amount } else { -amount };
    *first -= amount;
    *second += amount;
}

/// Locks the payer first, which can deadlock with a transfer.
fn refund(accounts: &[Account], from: usize, to: usize, amount: i64) {
    let mut payer = accounts[from].lock();
    *payer -= amount;
    *accounts[to].lock() += amount;
}

fn serve(accounts: &[Account], teller: usize) {
    for customer in 0..TRANSFERS {
        let from = customer % ACCOUNTS;
        transfer(accounts, from, (from + 1 + teller % (ACCOUNTS - 1)) % ACCOUNTS, 10);
    }
}

fn main() -> ExitCode {
    let watcher = Watcher::default();
    let accounts: Vec<_> =
        (0..ACCOUNTS).map(|number| watcher.watch(format!("account-{number}"), 100)).collect();
    thread::scope(|scope| {
        for teller in 0..TELLERS {
            let (builder, accounts) = (thread::Builder::new(), &accounts);
            let builder = builder.name(format!("teller-{teller}"));
            builder.spawn_scoped(scope, move || serve(accounts, teller)).expect("a thread starts");
        }
    });
    // The tellers have gone home, so this run cannot deadlock. Another could.
    if env::args().any(|argument| argument == "--refund") {
        refund(&accounts, 3, 1, 25);
    }
    let total: i64 = accounts.iter().map(|account| *account.lock()).sum();
    println!("total: {total}, violations: {}", watcher.violations());
    if watcher.violations() == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
