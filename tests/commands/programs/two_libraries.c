// Valid as C and as C++. `market` is generated from trades.qtl. Prints the spec of `awkward`.

#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "awkward.h"
#include "market.h"

#define S dejavu_string
#define I dejavu_integer

static bool is(dejavu_bytes bytes, const char *text) {
    return bytes.length == strlen(text) && strcmp(bytes.data, text) == 0;
}

static void null_monitors(void) {
    size_t count = 1;
    dejavu_bytes bytes;
    assert(market_monitor_on_halt(NULL, I(0)) == DEJAVU_ERROR_NULL);
    assert(market_monitor_on(NULL, S("halt"), NULL, 0, I(0)) == DEJAVU_ERROR_NULL);
    assert(market_monitor_snapshot(NULL, &bytes) == DEJAVU_ERROR_NULL);
    assert(market_monitor_restore(NULL, "", 0) == DEJAVU_ERROR_NULL);
    assert(!market_monitor_violations(NULL, &count) && count == 0);
    assert(strstr(market_monitor_error(NULL), "null") && !market_monitor_clone(NULL));
    market_monitor_free(NULL);
}

// Each call would end ann's session, or move the clock past its end.
static void rejected_events(market_monitor *m) {
    dejavu_value late = I(500), ann = S("ann"), unknown_kind = {9, NULL, 0};
    assert(market_monitor_on_login(m, S(NULL), late) == DEJAVU_ERROR_NULL);
    assert(market_monitor_on_login(m, dejavu_text(NULL, 1), late) == DEJAVU_ERROR_NULL);
    assert(market_monitor_on(m, S(NULL), &ann, 1, late) == DEJAVU_ERROR_NULL);
    assert(market_monitor_on(m, S("logout"), NULL, 1, late) == DEJAVU_ERROR_NULL);
    assert(market_monitor_on_logout(m, ann, S(NULL)) == DEJAVU_ERROR_NULL);
    assert(market_monitor_on_login(m, S("\xff"), late) == DEJAVU_ERROR_UTF8);
    assert(market_monitor_on_login(m, dejavu_text("\xc3\xa9", 1), late) == DEJAVU_ERROR_UTF8);
    assert(market_monitor_on_login(m, unknown_kind, late) == DEJAVU_ERROR_VALUE);
    assert(market_monitor_on_login(m, dejavu_text("a", SIZE_MAX), late) == DEJAVU_ERROR_VALUE);
    assert(market_monitor_on(m, S("login"), &ann, SIZE_MAX, late) == DEJAVU_ERROR_VALUE);
    assert(market_monitor_on(m, S("bid"), &ann, 1, late) == DEJAVU_ERROR_ARITY);
    assert(market_monitor_on_bid(m, ann, S("much"), late) == DEJAVU_ERROR_NOT_A_NUMBER);
    assert(market_monitor_on_logout(m, ann, S("noon")) == DEJAVU_ERROR_TIME);
    assert(market_monitor_on_logout(m, ann, I(9)) == DEJAVU_ERROR_TIME);
    assert(strcmp(market_monitor_error(m), "time goes backwards, from 10 to 9") == 0);
    assert(market_monitor_snapshot(m, NULL) == DEJAVU_ERROR_NULL);
    assert(market_monitor_restore(m, NULL, 1) == DEJAVU_ERROR_NULL);
    assert(market_monitor_restore(m, "rubbish", 7) == DEJAVU_ERROR_SNAPSHOT);
    assert(market_monitor_on_bid(m, ann, I(1), S("10.5")) == DEJAVU_OK);
    assert(!*market_monitor_error(m) && !market_monitor_violations(m, NULL));
}

static void violations(market_monitor *m) {
    size_t count;
    assert(market_monitor_on_bid(m, dejavu_text("b\0b", 3), I(-5), I(11)) == DEJAVU_VIOLATED);
    const dejavu_violation *all = market_monitor_violations(m, &count);
    assert(count == 2 && is(all[0].property, "signedIn") && all[0].binding_count == 2);
    assert(all[1].index == MARKET_PROPERTY_ABOVE_ZERO);
    assert(is(all[1].bindings[1].variable, "amount") && is(all[1].bindings[1].value, "-5"));

    // A result can be an argument of the next call.
    dejavu_bytes user = all[0].bindings[0].value;
    assert(market_monitor_on_login(m, dejavu_text(user.data, user.length), I(12)) == DEJAVU_OK);
    dejavu_value values[] = {dejavu_text("b\0b", 3), dejavu_unsigned(UINT64_MAX)};
    assert(market_monitor_on(m, S("bid"), values, 2, I(12)) == DEJAVU_OK);

    assert(market_monitor_on_login(m, dejavu_boolean(true), I(12)) == DEJAVU_OK);
    assert(market_monitor_on_bid(m, S("True"), I(1), I(12)) == DEJAVU_OK);
    assert(market_monitor_on_login(m, dejavu_text(NULL, 0), I(12)) == DEJAVU_OK);
    assert(market_monitor_on_bid(m, S(""), I(1), I(12)) == DEJAVU_OK);
    assert(market_monitor_on(m, S("unheard"), NULL, 0, I(12)) == DEJAVU_OK);
    assert(market_monitor_on_halt(m, I(12)) == DEJAVU_VIOLATED);
}

static void copies(market_monitor *m, awkward_monitor *other) {
    dejavu_bytes bytes;
    market_monitor *copy = market_monitor_clone(m);
    assert(market_monitor_on_logout(copy, S("ann"), I(13)) == DEJAVU_OK);
    assert(market_monitor_on_bid(copy, S("ann"), I(1), I(13)) == DEJAVU_VIOLATED);
    assert(market_monitor_snapshot(m, &bytes) == DEJAVU_OK);
    assert(awkward_monitor_restore(other, bytes.data, bytes.length) == DEJAVU_ERROR_SNAPSHOT);
    assert(market_monitor_restore(copy, bytes.data, bytes.length) == DEJAVU_OK);
    assert(market_monitor_restore(m, bytes.data, bytes.length) == DEJAVU_OK);
    assert(market_monitor_on_bid(copy, S("ann"), I(1), I(13)) == DEJAVU_OK);
    market_monitor_free(copy);
}

int main(void) {
    market_monitor *market = market_monitor_new();
    awkward_monitor *awkward = awkward_monitor_new();
    assert(market_monitor_abi_version() == DEJAVU_ABI_VERSION);
    assert(strcmp(awkward_monitor_identity(), "dejavu-monitor-prefix=awkward") == 0);
    assert(market_monitor_on_login(market, S("ann"), I(10)) == DEJAVU_OK);
    null_monitors();
    rejected_events(market);
    violations(market);
    copies(market, awkward);

    assert(awkward_monitor_on_new(awkward, I(1), I(1), I(1), I(1), I(1), I(1)) == DEJAVU_OK);
    assert(awkward_monitor_on(awkward, S("free"), NULL, 0, S(NULL)) == DEJAVU_OK);
    assert(awkward_monitor_on_new_2(awkward) == DEJAVU_VIOLATED);
    assert(awkward_monitor_violations(awkward, NULL)->index == AWKWARD_PROPERTY_PROP1_2);
    fputs(awkward_monitor_spec().data, stdout);
    market_monitor_free(market);
    awkward_monitor_free(awkward);
}
