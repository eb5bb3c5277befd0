// A job on all hosts, in whose time cables go faster than its routes are followed.
#include <random>

#include "base/temporary_directory.hpp"
#include "history/recorder.hpp"
#include "offline/prediction.hpp"
#include "reports/job_hosts.hpp"
#include "reports/job_reports.hpp"
#include "tests/jobs/sites.hpp"
#include "tests/support/trunks.hpp"
#include "topology/topology.hpp"

namespace weft {
namespace {

/// One after the other, `count` cables are down for a second. The routes are left as they are.
void show_job_with_flaps(const std::string& topology, unsigned count) {
    const Site site = site_of(load_topology(topology), lab_settings());
    const auto tables = plan_site(site).tables;
    const auto whole = std::make_shared<const Snapshot>(programmed(site.fabric, tables));
    const WallTime start = wall_now() - 1h;
    Status status{.state = SmState::master,
                  .snapshot = whole,
                  .settings = std::make_shared<const Settings>(site.settings),
                  .time = start};
    const std::string list = fmt::format("node[0-{}]", host_ports(site.fabric).size() - 1);
    policy::Jobs jobs;
    jobs.start({.id = "1", .hosts = control::find_job_hosts(status, list).hosts, .started = start});
    status.jobs = std::make_shared<const policy::Jobs>(jobs);

    const TemporaryDirectory folder;
    history::Recorder recorder({.path = folder.path() + "/history.db"});
    std::uint64_t number = 0;
    const auto record = [&](std::shared_ptr<const Snapshot> snapshot, const EventKind& kind) {
        status.snapshot = std::move(snapshot);
        recorder.add(start, {++number, status.time, {kind, "a change"}});
        recorder.offer(status);
        recorder.flush();
        status.time += 1s;
    };
    record(whole, event::kSubnetUp);
    std::vector<PortRef> trunks = trunks_of(site.fabric);
    std::mt19937 random(1);
    std::ranges::shuffle(trunks, random);
    for (const PortRef trunk : std::span(trunks).first(count)) {
        Fabric damaged = whole->fabric();
        const Place near = damaged.place(trunk);
        const Place far = damaged.place(damaged[trunk].peer);
        damaged.pull_cable(trunk);
        record(std::make_shared<const Snapshot>(damaged.frozen_copy(whole->fabric()), tables),
               event::kLinkDown.on(near, far));
        record(whole, event::kLinkUp.on(near, far));
    }
    status.history = recorder.reader();

    const auto began = std::chrono::steady_clock::now();
    const Json job = control::job_report({{{"id", "1"}}, status});
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
    SUCCEED("job show took " << took.count() << " s");
    CHECK_THAT(job.at("notes").dump(), contains(fmt::format("changed {} times", 2 * count)));
    REQUIRE(job.at("faults").size() == count);
    for (unsigned i = 0; i < count; ++i) {
        const Json& fault = job["faults"][i];
        if (fault["time"] != in_seconds(start + 1s + i * 2s) || fault["until"] != in_seconds(start + 2s + i * 2s))
            FAIL(fault.dump());
    }
}

TEST_CASE("faults between the moments that are looked at keep their times", "[long]") {
    show_job_with_flaps("fat-tree:leaves=36,spines=18", 70);
}

TEST_CASE("a job on 11,664 hosts", "[.]") { show_job_with_flaps("fat-tree3:radix=36", 100); }

}  // namespace
}  // namespace weft
