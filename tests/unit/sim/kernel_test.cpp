// The kernel's side: registration, transactions, addressing, directed routes and tables.
#include "tests/unit/sim/bench.hpp"

namespace weft::sim {
namespace {

const Mad kOwnPortProbe = smp(kSwitch1, Method::get, SmpAttribute::node_info);

TEST_CASE("Virtual time runs actions in order and stops where asked") {
    VirtualClock clock;
    std::string order;
    clock.set_work_time(WorkQueue::urgent, 5ms);
    clock.offload(
        WorkQueue::urgent, [&] { order += 'w'; }, [&] { order += 'd'; });
    clock.after(1ms, [&] { order += 'a'; });
    clock.cancel(clock.after(2ms, [&] { order += 'x'; }));
    clock.post([&] { order += 'p'; });
    CHECK(clock.run_until([&] { return order.size() == 4; }, 1s));
    CHECK(order == "wpad");
    CHECK(clock.now() == 5ms);
    CHECK_FALSE(clock.run_until([] { return false; }, 1s));
    CHECK(clock.now() == 1005ms);
}

/// A real-time loop on an overloaded machine.
struct LateScheduler final : Scheduler {
    VirtualClock clock;
    Time now() const override { return clock.now(); }
    TimerId after(Duration delay, Action action) override { return clock.after(delay + 1s, std::move(action)); }
    void cancel(TimerId timer) override { clock.cancel(timer); }
    void post(Action action) override { clock.post(std::move(action)); }
    void offload(WorkQueue queue, Action work, Action done) override {
        clock.offload(queue, std::move(work), std::move(done));
    }
};

TEST_CASE("A late loop causes no simulated timeout") {
    LateScheduler scheduler;
    Network network(ring(), scheduler);
    Client client(network, kHost0);
    std::optional<Message> answer;
    REQUIRE_FALSE(client.send({}, kOwnPortProbe.bytes, kPatience, [&](const Message& message) { answer = message; }));
    REQUIRE(scheduler.clock.run_until([&] { return answer.has_value(); }, 2s));
    CHECK_FALSE(answer->timed_out);
    CHECK(network.counters(kSwitch1).gets == 1);
}

TEST_CASE("A port has one manager, and IsSM lasts as long as it does") {
    Bench bench;
    const auto is_sm = [&] { return bench.network.fabric().can(kHost0, capability::kIsSm); };
    auto rival = std::make_unique<SimTransport>(bench.network, kHost0);
    CHECK_THROWS_WITH(rival->open({}), contains("sim0 port 1: cannot register for SMPs") && contains("errno 22"));
    CHECK(is_sm());
    bench.transport.close();
    CHECK_FALSE(is_sm());
    CHECK(bench.send(kOwnPortProbe) == std::errc::no_such_device);

    rival->refuse_registration(EPROTONOSUPPORT);
    CHECK_THROWS_WITH(rival->open({}), contains("no QP0"));
    rival->refuse_registration(0);
    rival->open({});
    CHECK(is_sm());
    REQUIRE_FALSE(rival->send({}, kOwnPortProbe.bytes, kPatience));
    rival.reset();
    bench.clock.run_for(1s);
    CHECK_FALSE(is_sm());
}

TEST_CASE("A lost device is reported, and must be opened again") {
    Bench bench;
    const bool unloads_driver = GENERATE(true, false);
    unloads_driver ? bench.transport.remove_device() : bench.network.power_off(kHost0.node);
    CHECK(bench.losses.empty());
    bench.clock.run_for(1ms);
    CHECK(bench.losses.size() == 1);
    CHECK(bench.send(kOwnPortProbe) == std::errc::io_error);
    bench.transport.close();
    CHECK_THROWS_WITH(bench.transport.open({}), contains("cannot open the umad device"));
    unloads_driver ? bench.transport.restore_device() : bench.network.power_on(kHost0.node);
    bench.transport.open(bench.receiver());
    bench.clock.run_for(3s);
    CHECK(bench.status_of(kOwnPortProbe) == status::kOk);
}

TEST_CASE("Method masks filter requests, and the kernel refuses an unclaimed Get") {
    Bench bench;
    bench.activate();
    CHECK(bench.status_of(smp(kHost1.node, Method::get, SmpAttribute::sm_info)) == status::kUnsupported);
    CHECK(bench.status_of(sa_query(), {lid_of(kHost1.node), 1}) == status::kUnsupported);
    CHECK(bench.status_of(sa_query(Method::get_table), {lid_of(kHost1.node), 1}) == kNoAnswer);

    Client client(bench.network, kHost1);
    Mad old_version = sa_query(Method::get_table);
    old_version.set(IB_MAD_CLASSVER_F, 1);
    for (const Mad& mad : {old_version, sa_query(Method{0x06}), sa_query(Method::get_multi)})
        REQUIRE_FALSE(client.send(client.administrator(), mad.bytes, {}, {}));
    bench.clock.run_for(1ms);
    REQUIRE(bench.requests.size() == 1);
    CHECK(Mad::from(bench.requests[0].mad).method() == Method::get_multi);
}

TEST_CASE("A dead path costs every retry, and its notice is only a header") {
    Bench bench;
    bench.network.behaviour(kSwitch1).silent = true;
    std::vector<std::uint64_t> copies;
    bench.network.filter([&](PortRef, PortRef, Mad& mad) { return copies.push_back(mad.tid()), true; });
    REQUIRE_FALSE(bench.send(kOwnPortProbe));
    REQUIRE(bench.clock.run_until([&] { return !bench.answers.empty(); }, 1s));
    CHECK(bench.clock.now() == 300ms);
    CHECK(bench.answers[0].timed_out);
    CHECK(bench.answers[0].mad.size() == kMadHeaderSize);
    const std::uint64_t tid = Mad::from(bench.answers[0].mad).tid();
    CHECK(tid >> 32 != 0);
    CHECK((tid & 0xffffffff) == bench.last_tid);
    CHECK(copies == std::vector(3, tid));

    bench.network.conditions().missing_timeout_notice = 1;
    REQUIRE_FALSE(bench.send(kOwnPortProbe));
    bench.clock.run_for(10s);
    CHECK(bench.answers.size() == 1);
}

TEST_CASE("The timeout alone says whether an answer is expected") {
    Bench bench;
    REQUIRE_FALSE(bench.send(kOwnPortProbe, {}, {}));
    bench.clock.run_for(1s);
    CHECK(bench.network.counters(kSwitch1).gets == 1);
    CHECK(bench.answers.empty());

    bench.activate();
    unsigned copies = 0;
    bench.network.filter([&](PortRef, PortRef, Mad&) { return ++copies; });
    REQUIRE_FALSE(bench.send(sa_query(Method::get_response), {lid_of(kHost1.node), 1}));
    bench.clock.run_for(1s);
    CHECK(copies == 3);
    REQUIRE(bench.answers.size() == 1);
    CHECK(bench.answers[0].timed_out);
}

TEST_CASE("A Set whose reply is lost runs twice, and a late answer is discarded") {
    Bench bench;
    unsigned replies = 0;
    unsigned executions = 0;
    bench.network.filter([&](PortRef, PortRef, Mad& mad) { return !mad.is_response() || ++replies > 1; });
    bench.network.on_set([&](NodeId node, SmpAttribute attribute, std::uint32_t modifier) {
        executions += node == kSwitch1 && attribute == SmpAttribute::lft && modifier == 7;
    });
    CHECK(bench.set(kSwitch1, SmpAttribute::lft, 7) == status::kOk);
    CHECK(executions == 2);

    bench.network.conditions().delay = 1;
    CHECK(bench.status_of(kOwnPortProbe) == kNoAnswer);
    bench.clock.run_for(10s);
    CHECK(bench.network.counters(kSwitch1).gets == 3);
    CHECK(bench.answers.empty());
}

TEST_CASE("A live TID cannot be used again, even at the moment of its answer") {
    Bench bench;
    REQUIRE_FALSE(bench.transport.send({}, kOwnPortProbe.bytes, kPatience));
    CHECK(bench.transport.send({}, kOwnPortProbe.bytes, kPatience) == std::errc::invalid_argument);
    REQUIRE(bench.clock.run_until([&] { return !bench.answers.empty(); }, 1s));
    CHECK(bench.transport.send({}, kOwnPortProbe.bytes, kPatience) == std::errc::invalid_argument);
    bench.clock.run_for(1ms);
    CHECK_FALSE(bench.transport.send({}, kOwnPortProbe.bytes, kPatience));
}

/// Which requests were answered, in order of arrival, and how often the switch was asked.
std::vector<std::uint64_t> noisy_run(std::uint64_t seed) {
    Bench bench(ring(), seed);
    bench.network.conditions() = {.loss = 0.1, .repeat = 0.2, .reorder = 0.5};
    for (int count = 0; count < 100; ++count) {
        bench.send(kOwnPortProbe, {}, {100ms, 0});
        bench.clock.run_for(200us);
    }
    bench.clock.run_for(50ms);
    std::vector<std::uint64_t> tids;
    tids.reserve(bench.answers.size());
    for (const Message& answer : bench.answers) tids.push_back(Mad::from(answer.mad).tid());
    CHECK(bench.network.counters(kSwitch1).gets > 100);
    return tids;
}

TEST_CASE("The wire loses, repeats and reorders, and a seed replays it exactly") {
    const std::vector<std::uint64_t> run = noisy_run(7);
    CHECK(run.size() < 100);
    CHECK_FALSE(std::ranges::is_sorted(run));
    CHECK(run == noisy_run(7));
    CHECK(run != noisy_run(8));
}

TEST_CASE("A directed route starts at our own port, crosses only switches, and has at most 63 hops") {
    Bench bench;
    const auto probe = [](const Route& path) { return Mad::directed(path, Method::get, SmpAttribute::node_info); };
    CHECK(bench.send(probe(route({0}))) == std::errc::invalid_argument);
    CHECK(bench.send(probe(route({2}))) == std::errc::invalid_argument);
    CHECK(bench.status_of(probe(route({1, 2, 1, 1}))) == kNoAnswer);
    CHECK(bench.status_of(probe(route({1, 4}))) == kNoAnswer);
    CHECK(bench.status_of(probe(route({1, 200}))) == kNoAnswer);

    Route longest = route({1});
    while (longest.can_grow()) longest = longest.then(2);
    Mad mad = probe(longest);
    const Mad answer = bench.ask(mad);
    CHECK(answer[IB_MAD_STATUS_F] == 0x8000);
    CHECK(answer.smp_data().wide(IB_NODE_GUID_F) == bench.network.fabric()[kSwitch2].guid);
    mad.set(IB_DRSMP_HOPCNT_F, 64);
    CHECK(bench.send(mad) == std::errc::invalid_argument);
    mad = kOwnPortProbe;
    mad.set(IB_DRSMP_HOPPTR_F, 1);
    CHECK(bench.send(mad) == std::errc::invalid_argument);
}

TEST_CASE("A directed route may begin and end with LID-routed parts") {
    Bench bench;
    bench.address();
    Mad mad = Mad::directed(route({2}), Method::get, SmpAttribute::node_info);
    mad.set(IB_DRSMP_DRSLID_F, lid_of(kHost0.node));
    const auto reached = [&] { return bench.ask(mad, {lid_of(kSwitch1)}).smp_data().wide(IB_NODE_GUID_F); };
    CHECK(reached() == bench.network.fabric()[kSwitch2].guid);
    mad.set(IB_DRSMP_DRDLID_F, lid_of(kHost2.node));
    CHECK(reached() == bench.network.fabric()[kHost2.node].guid);
}

TEST_CASE("The answer to a peer's directed request must keep its hop pointer and return path") {
    Bench bench;
    SimTransport peer(bench.network, {kSwitch1, 0});
    const bool rebuilds_header = GENERATE(false, true);
    peer.open({[&](const Message& message) {
        Mad response = Mad::from(message.mad).smp_response(status::kOk, {});
        CHECK(response[IB_DRSMP_HOPPTR_F] == 3);
        CHECK(response.bytes[Mad::kReturnPathOffset + 2] == 3);
        if (rebuilds_header) response.set(IB_DRSMP_HOPPTR_F, 0);
        CHECK_FALSE(peer.send(message.from, response.bytes, {}));
    }});
    CHECK(bench.status_of(smp(kSwitch1, Method::get, SmpAttribute::sm_info)) == (rebuilds_header ? kNoAnswer : 0));
}

TEST_CASE("An SMP to our own port needs no timeout for its answer, and an unclaimed one ends in silence") {
    Bench bench;
    REQUIRE_FALSE(bench.send(smp(kHost0.node, Method::get, SmpAttribute::node_info), {}, {}));
    Client client(bench.network, kHost1);
    bool has_heard = false;
    REQUIRE_FALSE(client.send({}, Mad::directed({}, Method::get, SmpAttribute::sm_info).bytes, kPatience,
                              [&](const Message&) { has_heard = true; }));
    bench.clock.run_for(10s);
    CHECK(bench.answers.size() == 1);
    CHECK_FALSE(has_heard);
}

TEST_CASE("An SMP to our own port needs no link, is answered later, and fails in the write") {
    Bench bench;
    bench.network.cut(kHost0);
    bench.network.conditions().loss = 1;
    const Mad mad = smp(kHost0.node, Method::get, SmpAttribute::port_info);
    REQUIRE_FALSE(bench.send(mad));
    CHECK(bench.answers.empty());
    bench.clock.run_for(1ms);
    REQUIRE(bench.answers.size() == 1);
    CHECK(state_of(Mad::from(bench.answers[0].mad).smp_data()) == PortState::down);
    bench.network.behaviour(kHost0.node).silent = true;
    CHECK(bench.send(mad) == std::errc::invalid_argument);
}

TEST_CASE("Every field of a reply's address matters") {
    Bench bench;
    bench.activate();
    REQUIRE(bench.set_port(kHost0, {{IB_PORT_LMC_F, 2}}) == 0);
    bench.network.set_pkeys(kHost0, {kDefaultPKey, 0, 0x8005});
    bench.network.set_pkeys(kHost1, {kDefaultPKey, 0x0005});
    Client client(bench.network, kHost1, 77);
    const Address to{static_cast<Lid>(lid_of(kHost0.node) + 3), 1, 5, 0, 1, GlobalRoute{bench.network.gid(kHost0)}};
    CHECK(bench.is_answered(client, to));
    CHECK(bench.requests.at(0).from ==
          Address{lid_of(kHost1.node), 77, 5, 3, 2, GlobalRoute{bench.network.gid(kHost1)}});
    CHECK_FALSE(bench.is_answered(client, to, [](Address& from) { from.lid = lid_of(kHost2.node); }));
    CHECK_FALSE(bench.is_answered(client, to, [](Address& from) { from.qp = 1; }));
    CHECK_FALSE(bench.is_answered(client, to, [](Address& from) { from.sl = 0; }));
    CHECK_FALSE(bench.is_answered(client, to, [](Address& from) { from.path_bits = 0; }));
    CHECK_FALSE(bench.is_answered(client, to, [](Address& from) { from.pkey_index = 0; }));
    CHECK_FALSE(bench.is_answered(client, to, [](Address& from) { from.global.reset(); }));
    CHECK_FALSE(bench.is_answered(client, to, [](Address& from) { from.global->gid[15] ^= 1; }));
}

TEST_CASE("A table with the Active flag arrives whole and at its exact length") {
    Bench bench;
    bench.activate();
    Client client(bench.network, kHost1);
    const auto [size, payload] = GENERATE(table<std::size_t, unsigned>({{0, 20}, {112, 132}, {64000, 70400}}));
    Bytes sent;
    const auto answer = bench.query(client, client.administrator(), [&, size = size](const Message& request) {
        sent = table_for(request, size);
        CHECK_FALSE(bench.transport.send(request.from, sent, {0ms, 3}));
    });
    REQUIRE(answer);
    REQUIRE(answer->mad.size() == sent.size());
    CHECK(std::equal(sent.begin() + kSaHeaderSize, sent.end(), answer->mad.begin() + kSaHeaderSize));
    CHECK(Mad::from(answer->mad)[IB_SA_RMPP_LEN_F] == payload);
    bench.clock.run_for(20s);
    CHECK(bench.answers.empty());
}

TEST_CASE("Without the Active flag a long message is refused and a short one padded") {
    Bench bench;
    bench.activate();
    Client client(bench.network, kHost1);
    const auto answer = bench.query(client, client.administrator(), [&](const Message& request) {
        Bytes table = table_for(request, 300);
        table[26] = 0;
        CHECK(bench.transport.send(request.from, table, {}) == std::errc::invalid_argument);
        CHECK(bench.transport.send(request.from, {table.data(), 24}, {}) == std::errc::invalid_argument);
        CHECK_FALSE(bench.transport.send(request.from, {table.data(), kSaHeaderSize}, {}));
    });
    REQUIRE(answer);
    CHECK(answer->mad.size() == kMadSize);
}

TEST_CASE("A table for a vanished client stalls, blocks its duplicate, and times out with the client's TID") {
    Bench bench;
    bench.activate();
    {
        Client client(bench.network, kHost1);
        REQUIRE_FALSE(client.send(client.administrator(), sa_query(Method::get_table).bytes, kPatience, {}));
    }
    bench.clock.run_for(1ms);
    const Message request = bench.requests.at(0);
    const Time start = bench.clock.now();
    CHECK_FALSE(bench.transport.send(request.from, table_for(request, 1000), {0ms, 3}));
    CHECK(bench.transport.send(request.from, table_for(request, 1000), {0ms, 3}) == std::errc::invalid_argument);
    REQUIRE(bench.clock.run_until([&] { return !bench.answers.empty(); }, 20s));
    CHECK(bench.clock.now() - start == 8s);
    CHECK(bench.answers[0].timed_out);
    CHECK(Mad::from(bench.answers[0].mad).tid() == Mad::from(request.mad).tid());
    CHECK(Mad::from(bench.answers[0].mad).method() == Method::get_table_response);
}

TEST_CASE("A Report reaches the client that listens on its QP, and is repeated until it is answered") {
    Bench bench;
    bench.activate();
    Client client(bench.network, kHost1, 7);
    unsigned copies = 0;
    client.listen([&](const Message& report) {
        Mad response = Mad::from(report.mad);
        response.set_method(Method::report_response);
        if (++copies == 2) CHECK_FALSE(client.send(report.from, response.bytes, {}, {}));
    });
    CHECK_THROWS(Client(bench.network, kHost1, 7).listen({}));
    const auto [qp, answered] = GENERATE(table<unsigned, bool>({{7, true}, {1, false}}));
    REQUIRE_FALSE(bench.send(sa_query(Method::report), {lid_of(kHost1.node), qp}));
    bench.clock.run_for(1s);
    CHECK(copies == (answered ? 2 : 0));
    REQUIRE(bench.answers.size() == 1);
    CHECK(bench.answers[0].timed_out == !answered);
}

TEST_CASE("A manager gets a table from another manager") {
    Bench bench;
    bench.activate();
    SimTransport peer(bench.network, kHost1);
    peer.open({{}, [&](const Message& request) { CHECK_FALSE(peer.send(request.from, table_for(request, 999), {})); }});
    REQUIRE_FALSE(bench.send(sa_query(Method::get_table), {lid_of(kHost1.node), 1}));
    bench.clock.run_for(1s);
    REQUIRE(bench.answers.size() == 1);
    CHECK(bench.answers[0].mad.size() == kSaHeaderSize + 999);
}

TEST_CASE("A frozen manager finds a client's repeated queries waiting, in order") {
    Bench bench;
    bench.activate();
    Client client(bench.network, kHost1);
    bench.transport.freeze();
    REQUIRE_FALSE(client.send(client.administrator(), sa_query().bytes, kPatience, {}));
    bench.clock.run_for(1s);
    bench.transport.inject({{}, {1, 3, 2}});
    bench.clock.run_for(1s);
    CHECK(bench.requests.empty());
    bench.transport.thaw();
    bench.clock.run_for(1ms);
    REQUIRE(bench.requests.size() == 4);
    CHECK(bench.requests[0].mad == bench.requests[2].mad);
    CHECK(bench.requests[3].mad.size() == 3);
}

}  // namespace
}  // namespace weft::sim
