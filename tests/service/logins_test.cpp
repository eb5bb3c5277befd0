#include "base/scheduler.hpp"
#include "daemon/servers/failed_logins.hpp"
#include "tests/support/catch.hpp"

namespace weft {
namespace {

TEST_CASE("an address that keeps failing is shut out for a minute, with its IPv6 network") {
    FailedLogins logins;
    const FailedLogins::Moment start;
    for (unsigned i = 1; i <= FailedLogins::kMostFailures; ++i) {
        CHECK_FALSE(logins.shuts_out("192.0.2.1", start));
        logins.note("192.0.2.1", start);
        logins.note("::ffff:192.0.2.7", start);
        logins.note("2001:db8::" + std::to_string(i), start);
    }
    for (const char* address : {"192.0.2.1", "::ffff:192.0.2.7", "2001:db8::99"}) {
        CHECK(logins.shuts_out(address, start + 59s));
        CHECK_FALSE(logins.shuts_out(address, start + 60s));
    }
    for (const char* address : {"192.0.2.2", "::ffff:192.0.2.8", "2001:db8:0:1::1"})
        CHECK_FALSE(logins.shuts_out(address, start));
    CHECK(logins.note("192.0.2.1", start + 60s) == 1);
}

TEST_CASE("the oldest failure makes room for a new address") {
    FailedLogins logins;
    const FailedLogins::Moment start;
    logins.note("oldest", start);
    for (unsigned i = 0; i < FailedLogins::kMostAddresses; ++i) logins.note(std::to_string(i), start + 1s);
    CHECK(logins.note("7", start + 2s) == 2);
    CHECK(logins.note("oldest", start + 2s) == 1);
}

}  // namespace
}  // namespace weft
