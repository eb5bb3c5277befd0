// Who is named in the record of an order that does not come by the control socket.
#include "daemon/servers/console_commands.hpp"
#include "daemon/servers/http_routes.hpp"
#include "daemon/servers/ufm_routes.hpp"
#include "tests/lab/lab.hpp"
#include "tests/service/host.hpp"

namespace weft {

TEST_CASE("orders by UFM's REST API and by the console are recorded with their callers") {
    Lab lab(kFabric);
    ManagerHost& sm = lab.bring_up();
    const std::string guid = fmt::format("{:#018x}", lab.fabric()[lab.end_port("node3")].guid);
    // The login is kube:secret.
    http::Request request{.method = "POST",
                          .target = "/ufmRest/resources/pkeys",
                          .authorization = "Basic a3ViZTpzZWNyZXQ=",
                          .body = Json{{"pkey", "0x5"}, {"guids", {guid}}}.dump(),
                          .client = "192.0.2.7"};
    ufm::answer(request, "kube", sm->status()).order(*sm.operator->(), [](const http::Reply&) {});
    lab.run_until_quiet();
    CHECK(sm.log.count("kube (UFM's REST API, from 192.0.2.7) ordered pkey action=add pkey=0x5 guids=" + guid) == 1);
    CHECK(sm.log.count("secret") == 0);

    request.body = "{}";
    const std::optional<Event> refused = ufm::answer(request, "kube", sm->status()).refused;
    CHECK_THAT(refused.value().text, contains("kube") && contains("; refused: \"pkey\" must be"));

    answer_console("reroute", sm->status(), sm.settings).work(*sm.operator->(), [](const std::string&) {});
    CHECK(sm.log.count("the console ordered reroute; started") == 1);
}

TEST_CASE("the listener tells of orders, but not of who gave them") {
    Lab lab(kFabric);
    ManagerHost& sm = lab.bring_up();
    const auto caller = [] {
        return control::Caller{"alice (uid 54321)", {{"via", "socket"}, {"uid", "54321"}, {"address", "192.0.2.7"}}};
    };
    for (const char* order : {R"({"command":"drain","link":"leaf1:4"})", R"({"command":"drain","link":"nobody"})",
                              R"({"command":"job-start","id":"7","hosts":"node1"})"}) {
        control::answer(order, sm->status(), caller).work(*sm.operator->(), [](const std::string&) {});
        lab.run_until_quiet();
    }
    const auto memory = std::make_shared<EventHistory>();
    for (const Event& event : sm.log.events) memory->add(event, WallTime());
    Status status = sm->status();
    status.events = memory;

    CHECK_THAT(control::answer(R"({"command":"events"})", status).line, contains("alice") && contains("192.0.2.7"));
    for (const char* target : {"/api/v1/events", "/api/v1/events?without_callers=false&after=0"}) {
        const std::string body = http::reply_to(target, [&] { return status; }).body;
        CHECK_THAT(body, contains("somebody ordered drain link=leaf1:4") && contains("job 7, by somebody; done"));
        CHECK_THAT(body, !contains("alice") && !contains("54321\"") && !contains("uid\":") && !contains("192.0.2.7"));
    }
}

}  // namespace weft
