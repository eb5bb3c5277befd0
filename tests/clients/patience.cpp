// Linux takes any status for a final error, so the SA refuses only what a retry would not change.
#include "sa/server.hpp"
#include "tests/clients/common.hpp"

namespace weft {
namespace {

class RecordingTransport final : public Transport {
public:
    LocalPort local_port() const override { return {}; }
    void open(Receiver /*receiver*/) override {}
    void close() override {}
    std::error_code send(const Address& to, ByteView mad, Patience /*patience*/) override {
        statuses[to.lid].push_back(Mad::from(mad).status());
        return {};
    }

    /// By the LID that they went to.
    std::map<Lid, std::vector<std::uint16_t>> statuses;
};

/// An SA that sees a running subnet only as the test shows it.
struct Counter {
    Counter() { server.set_open(true); }

    void show(const std::function<void(Fabric&)>& change = [](Fabric&) {}) {
        Fabric fabric = running.snapshot->fabric();
        change(fabric);
        server.serve({std::make_shared<const Snapshot>(fabric, running.snapshot->tables()), running.settings});
        lab.run_for(10ms);
    }
    void ask(const char* host, SaRequest request, std::uint64_t tid) {
        request.mad.set_wide(IB_MAD_TRID_F, tid);
        server.receive({{lab.lid(host), 1}, {request.mad.bytes.begin(), request.mad.bytes.end()}});
    }
    std::vector<std::uint16_t> answers(const char* host, Duration after = 10ms) {
        lab.run_for(after);
        return std::exchange(wire.statuses[lab.lid(host)], {});
    }
    static std::vector<std::uint16_t> successes(std::size_t count) {
        std::vector statuses(count, status::kOk);
        return statuses;
    }

    static constexpr std::size_t kTwoNodeTables = 5000;
    Lab lab{kTree};
    Status running = lab.bring_up()->status();
    RecordingTransport wire;
    MemoryLog log{lab.clock};
    sa::Server server{wire, lab.clock,
                      log,  {[](const sa::Changes&) {}, [](const Registrations&) {}, [] {}},
                      {},   sa::TableBudget(kTwoNodeTables)};
};

TEST_CASE_METHOD(Counter, "requests wait for the first snapshot, and a repeat gets no second answer") {
    server.serve({nullptr, running.settings});
    for (unsigned second = 0; second < 8; ++second) {
        ask("node1", join_request(gid_of(lab, "node1"), kBroadcast), 1);
        ask("node1", table_of(SaAttribute::node_record), 2);
        CHECK(answers("node1", 1s).empty());
    }
    show();
    CHECK(answers("node1") == successes(2));
}

TEST_CASE_METHOD(Counter, "a requester that is newer than the snapshot waits for the next") {
    const PortRef port = running.snapshot->by_lid(lab.lid("node1"));
    const unsigned lack = GENERATE(0, 1, 2);
    show([&](Fabric& fabric) {
        if (lack == 0) fabric[port].info.set(IB_PORT_LID_F, 0);
        if (lack == 1) fabric[port].info.set(IB_PORT_STATE_F, static_cast<unsigned>(PortState::init));
        if (lack == 2) fabric[port].pkeys.reset();
    });
    ask("node1", path_between(lab, "node1", "node9"), 1);
    ask("node1", path_between(lab, "node1", "node9", Method::get_table), 2);
    ask("node2", path_between(lab, "node2", "node9"), 1);
    CHECK(answers("node2") == successes(1));
    CHECK(answers("node1", 2s).empty());
    show();
    CHECK(answers("node1") == successes(2));
}

TEST_CASE_METHOD(Counter, "while the devices change, a refusal waits for the next snapshot, but not for ever") {
    const SaRequest path = path_between(lab, "node1", "node1").with(path_record::kPKey, 0x8001);
    show();
    server.expect_snapshot();
    ask("node1", path, 1);
    ask("node1", path_between(lab, "node1", "node9"), 2);
    CHECK(answers("node1") == successes(1));
    CHECK(answers("node1", 3s) == std::vector{status::kNoRecords});

    server.expect_snapshot();
    ask("node1", path, 3);
    CHECK(answers("node1").empty());
    const auto keys = std::make_shared<const std::vector<std::uint16_t>>(std::vector<std::uint16_t>{0xffff, 0x8001});
    show([&](Fabric& fabric) { fabric[running.snapshot->by_lid(lab.lid("node1"))].pkeys = keys; });
    CHECK(answers("node1") == successes(1));
}

TEST_CASE_METHOD(Counter, "what does not fit a queue is dropped, and only for the port that floods") {
    server.serve({nullptr, running.settings});
    for (unsigned tid = 0; tid < sa::Server::kMostWaitingPerPort + 50; ++tid)
        ask("node1", path_between(lab, "node1", "node9"), tid);
    ask("node2", path_between(lab, "node2", "node9"), 1);
    show();
    CHECK(answers("node1") == successes(sa::Server::kMostWaitingPerPort));
    CHECK(answers("node2") == successes(1));
}

TEST_CASE_METHOD(Counter, "a table waits until those under way have made room for it") {
    show();
    for (const unsigned tid : {1, 2, 3}) ask("node1", table_of(SaAttribute::node_record), tid);
    ask("node2", table_of(SaAttribute::node_record), 1);
    CHECK(answers("node1") == successes(2));
    CHECK(answers("node2") == successes(1));
    CHECK(answers("node1", sa::TableBudget::kUnderWayFor / 2).empty());
    ask("node1", table_of(SaAttribute::node_record), 3);
    CHECK(answers("node1", sa::TableBudget::kUnderWayFor) == successes(1));
}

TEST_CASE_METHOD(Counter, "a manager that steps down answers nothing that it has held") {
    server.serve({nullptr, running.settings});
    ask("node1", path_between(lab, "node1", "node9"), 1);
    server.stop();
    CHECK(answers("node1").empty());
    show();
    CHECK(answers("node1").empty());
}

}  // namespace
}  // namespace weft
