#include "history/status_image.hpp"

#include "history/fabric_image.hpp"
#include "history/tables_image.hpp"
#include "model/hardware.hpp"
#include "plan/job_routes.hpp"
#include "state/codec.hpp"

namespace weft::history {

auto fields_of(Layout /*layout*/, Is<PeerManager> auto& peer) {
    return std::tie(peer.guid, peer.name, peer.state, peer.priority, peer.answers, peer.version, peer.changes_behind);
}

auto fields_of(Layout /*layout*/, Is<routing::PassedOver> auto& passed) {
    return std::tie(passed.engine, passed.reason, passed.hangs);
}

namespace {

/// What the Status had.
struct Presence {
    bool snapshot = false;
    bool tables = false;
    bool counters = false;
    bool hardware = false;
    bool known_hosts = false;
};

auto presence_fields(Is<Presence> auto& has) {
    return std::tie(has.snapshot, has.tables, has.counters, has.hardware, has.known_hosts);
}

auto standing_fields(Is<Status> auto& status, auto& problem_texts) {
    return std::tie(status.port.device, status.port.number, status.port.guid, status.state, status.priority,
                    status.has_link, status.subnet_up, status.summary, status.peers, status.passed_over, problem_texts,
                    status.lost_links, status.obstacle, status.held.nodes, status.held.links, status.unstored,
                    status.version, status.changes_behind);
}

/// A code and GUIDs for each problem. They follow the other fields, and may be absent.
using ProblemTags = std::vector<std::pair<std::string, std::vector<Guid>>>;

Bytes packed_standing(const Presence& has, const Status& status) {
    std::vector<std::string> texts;
    ProblemTags tags;
    for (const Problem& problem : status.problems) {
        texts.push_back(problem.text);
        tags.emplace_back(problem.code.word(), problem.guids);
    }
    return packed(presence_fields(has), standing_fields(status, texts), tags);
}

void read_standing(const Bytes& bytes, Presence& has, Status& status) {
    Unpacker in(bytes, Unpacker::Strings::sentences);
    std::vector<std::string> texts;
    in.get(presence_fields(has), standing_fields(status, texts));
    const ProblemTags tags = in.empty() ? ProblemTags(texts.size()) : in.take<ProblemTags>();
    expect(tags.size() == texts.size(), "problem");
    for (std::size_t i = 0; i < texts.size(); ++i)
        status.problems.emplace_back(FindingCode::stored(tags[i].first), std::move(texts[i]), tags[i].second);
}

auto figure_fields(Is<Status> auto& status) {
    return std::tie(status.swept, status.sweeps, status.last_sweep, status.smps.gets, status.smps.sets,
                    status.smps.timeouts, status.smps.malformed, status.traps, status.sa_requests, status.settled,
                    status.is_at_rest, status.repairs, status.last_repair, status.repair_time,
                    status.log_lines_dropped);
}

auto outcome_fields(Is<JobRoutes::Outcome> auto& outcome) {
    return std::tie(outcome.moved, outcome.collisions_before, outcome.collisions, outcome.refusal,
                    outcome.worst_link_before, outcome.worst_link);
}

/// As in its own file of the state.
template <typename Record>
void put_record(Image& image, Part part, const std::shared_ptr<const Record>& record,
                const std::shared_ptr<const Record>& earlier) {
    if (!record || record == earlier) return;
    const std::string text = Codec<Record>::encode(*record);
    image.put({part, 0}, Bytes(text.begin(), text.end()));
}

template <typename Record>
std::shared_ptr<const Record> record_in(const Image& image, Part part, const std::optional<Decoded>& earlier,
                                        std::shared_ptr<const Record> Status::*field) {
    const PartBytes bytes = image.find(part);
    if (earlier && earlier->status.*field && earlier->image.find(part) == bytes) return earlier->status.*field;
    if (!bytes) return std::make_shared<const Record>();
    return std::make_shared<const Record>(Codec<Record>::decode({"a record", {bytes->begin(), bytes->end()}}));
}

PartBytes packed_job_routes(const JobRoutes* routes) {
    if (!routes) return nullptr;
    Packer out;
    for (const JobRoutes::Outcome& outcome : routes->outcomes)
        out.put(outcome.job->started, outcome.job->id, outcome_fields(outcome));
    return std::make_shared<const Bytes>(std::move(out.bytes));
}

std::shared_ptr<const JobRoutes> job_routes_in(const Image& image, const policy::Jobs& jobs) {
    const PartBytes bytes = image.find(Part::job_routes);
    if (!bytes) return nullptr;
    const auto routes = std::make_shared<JobRoutes>();
    for (Unpacker in(*bytes); !in.empty();) {
        const auto job = jobs.all.find(in.take<std::pair<WallTime, std::string>>());
        JobRoutes::Outcome outcome;
        in.get(outcome_fields(outcome));
        if (job == jobs.all.end()) continue;
        outcome.job = job->second;
        routes->outcomes.push_back(std::move(outcome));
    }
    return routes;
}

void put_readings(Image& image, const perf::Readings& readings) {
    std::vector<Duration> lengths;
    lengths.reserve(readings.history.size());
    for (const auto& round : readings.history) lengths.push_back(round->length);
    image.put({Part::last_round, 0}, packed(readings.time, readings.rounds, readings.silent_devices, lengths));
    image.put({Part::first_errors, 0}, packed(readings.found.errors));
}

void put_snapshot(Image& image, const Snapshot& snapshot, const Snapshot* earlier) {
    put_fabric(image, snapshot.fabric(), earlier ? &earlier->fabric() : nullptr);
    if (snapshot.tables() && (!earlier || earlier->tables() != snapshot.tables()))
        put_tables(image, *snapshot.tables());
}

std::shared_ptr<const Snapshot> snapshot_in(const Image& image, bool has_tables,
                                            const std::optional<Decoded>& earlier) {
    const Snapshot* known = earlier ? earlier->status.snapshot.get() : nullptr;
    if (known && (known->tables() != nullptr) == has_tables && image.shares_from(Part::routing, earlier->image))
        return earlier->status.snapshot;
    Fabric fabric = known ? fabric_in(image, DecodedFabric{earlier->image, known->fabric()}) : fabric_in(image);
    auto tables = has_tables ? tables_in(image, fabric) : nullptr;
    return std::make_shared<const Snapshot>(std::move(fabric), std::move(tables));
}

}  // namespace

void put_status(Image& image, const Status& status, const Status* earlier) {
    static const Status kNothing;
    const Status& was = earlier ? *earlier : kNothing;
    const Presence has{status.snapshot != nullptr, status.snapshot && status.snapshot->tables(),
                       status.counters != nullptr, status.hardware != nullptr, status.known_hosts != nullptr};
    image.put({Part::standing, 0}, packed_standing(has, status));
    put_record(image, Part::steering, status.steering, was.steering);
    put_record(image, Part::known_hosts, status.known_hosts, was.known_hosts);
    put_record(image, Part::hardware, status.hardware, was.hardware);
    if (!earlier || status.job_routes != was.job_routes)
        image.put({Part::job_routes, 0}, packed_job_routes(status.job_routes.get()));
    if (status.counters && status.counters != was.counters) put_readings(image, *status.counters);
    if (status.snapshot && status.snapshot != was.snapshot) put_snapshot(image, *status.snapshot, was.snapshot.get());
}

void put_figures(Image& image, const Status& status) { image.put({Part::figures, 0}, packed(figure_fields(status))); }

Status status_in(const Image& image, const policy::Jobs& jobs, const std::optional<Decoded>& earlier, Extent extent) {
    Status status;
    Presence has;
    read_standing(image.at(Part::standing), has, status);
    Unpacker(image.at(Part::figures)).get(figure_fields(status));
    expect(status.state <= SmState::master, "state");
    for (const PeerManager& peer : status.peers) expect(peer.state <= SmState::master, "state");
    status.steering = record_in(image, Part::steering, earlier, &Status::steering);
    if (has.snapshot) status.snapshot = snapshot_in(image, has.tables, earlier);
    if (extent == Extent::subnet) return status;
    if (has.known_hosts) status.known_hosts = record_in(image, Part::known_hosts, earlier, &Status::known_hosts);
    if (has.hardware) status.hardware = record_in(image, Part::hardware, earlier, &Status::hardware);
    status.job_routes = job_routes_in(image, jobs);
    return status;
}

std::optional<perf::Readings> readings_in(const Image& image) {
    Presence has;
    Unpacker(image.at(Part::standing)).get(presence_fields(has));
    if (!has.counters) return std::nullopt;
    perf::Readings readings;
    std::vector<Duration> lengths;
    Unpacker(image.at(Part::last_round)).get(readings.time, readings.rounds, readings.silent_devices, lengths);
    expect(lengths.size() <= perf::Readings::kMostRounds, "count of rounds");
    for (const Duration length : lengths)
        readings.history.push_back(std::make_shared<perf::Round>(perf::Round{length}));
    Unpacker(image.at(Part::first_errors)).get(readings.found.errors);
    return readings;
}

}  // namespace weft::history
