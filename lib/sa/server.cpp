#include "sa/server.hpp"

#include "sa/handlers.hpp"
#include "sa/requester.hpp"

namespace weft::sa {
namespace {

/// How often the kernel resends a segment of a table.
constexpr unsigned kSegmentRetries = 3;
/// Timers and finished tables get their turn after this many requests.
constexpr unsigned kRequestsPerTurn = 64;
/// Joins that come within this time are written together.
constexpr auto kGatherJoinsFor = 2ms;
constexpr auto kStoreAfter = 2s;
constexpr auto kRetryHeldAfter = 500ms;
constexpr auto kExpectSnapshotFor = 2s;
constexpr auto kCheckAwaitedEvery = 5s;

/// Each end port has one place in the fair queue, whichever LID it uses or shares. So has each LID that is unknown.
Guid place_in_queue(const View& view, const Request& request) {
    const EndPort* port = view.snapshot ? requester_at(view, request.from) : nullptr;
    return port ? port->guid : request.from.lid;
}

}  // namespace

Server::Server(Transport& transport, Scheduler& scheduler, EventSink& events, Hooks hooks, Registrations stored,
               TableBudget budget)
    : scheduler_(scheduler),
      events_(events),
      hooks_(std::move(hooks)),
      sender_(transport),
      inherited_(std::move(stored)),
      mirror_(scheduler, sender_, events,
              [this](std::optional<Registrations> copy) {
                  if (copy && *copy != inherited_) {
                      inherited_ = std::move(*copy);
                      hooks_.store(inherited_);
                  }
                  hooks_.tried_to_copy();
              }),
      refusals_(scheduler, events),
      budget_(std::move(budget)),
      retry_(scheduler),
      flush_(scheduler),
      store_(scheduler),
      await_(scheduler) {}

void Server::post(Action action) {
    ++chores_;
    scheduler_.post([this, alive = std::weak_ptr(alive_), action = std::move(action)] {
        if (alive.expired()) return;
        action();
        --chores_;
    });
}

void Server::serve(View view) {
    const std::scoped_lock lock(mutex_);
    inbox_.view = std::make_shared<const View>(std::move(view));
    post([this, latest = inbox_.view, term = inbox_.term] {
        mirror_.follow({});
        switch_to_view(latest, term);
    });
}

void Server::expect_snapshot() {
    post([this] { expects_snapshot_until_ = scheduler_.now() + kExpectSnapshotFor; });
}

void Server::retire() {
    const std::scoped_lock lock(mutex_);
    View view = *inbox_.view;
    view.is_read_only = true;
    post_view(std::move(view));
}

void Server::fall_silent() {
    const std::scoped_lock lock(mutex_);
    if (inbox_.view->is_read_only) post_view({});
}

void Server::post_view(View view) {
    inbox_.view = std::make_shared<const View>(std::move(view));
    post([this, latest = inbox_.view, term = inbox_.term] { switch_to_view(latest, term); });
}

std::uint64_t Server::stop(std::optional<MasterAddress> master) {
    const std::scoped_lock lock(mutex_);
    if (!inbox_.view->is_read_only) inbox_.view = std::make_shared<const View>();
    post([this, master, latest = inbox_.view, term = ++inbox_.term] {
        switch_to_view(latest, term);
        mirror_.follow(master);
    });
    return inbox_.term;
}

void Server::inherit(Registrations registrations) {
    post([this, registrations = std::move(registrations)] { inherited_ = registrations; });
}

void Server::switch_to_view(std::shared_ptr<const View> view, std::uint64_t term) {
    const std::shared_ptr<const View> before = std::exchange(view_, std::move(view));
    term_ = term;
    // After a handover the copies from the new master are newer than our registry.
    const bool stops_recording = !before->is_read_only && (!view_->snapshot || view_->is_read_only);
    if (registry_ && stops_recording) inherited_ = registry_->records(*before, scheduler_.now());
    if (!view_->snapshot || (before->is_read_only && !view_->is_read_only)) {
        registry_.reset();
        reporter_.reset();
    }
    if (view_->snapshot && !registry_) {
        registry_.emplace(*view_, std::exchange(inherited_, {}), scheduler_.now());
        reporter_.emplace(scheduler_, sender_, events_);
        flush_changes();
    } else if (registry_ && (before->snapshot != view_->snapshot || before->settings != view_->settings)) {
        registry_->follow(*before, *view_, scheduler_.now());
    }
    watch_awaited_ports();
    report_changes();
    if (view_->settings && before->snapshot == view_->snapshot) return;
    expects_snapshot_until_ = {};
    release_held();
}

void Server::watch_awaited_ports() {
    if (!registry_ || !registry_->awaits_ports() || await_.running()) return;
    await_.start(kCheckAwaitedEvery, [this] {
        if (!registry_) return;
        registry_->drop_overdue(scheduler_.now());
        report_changes();
        watch_awaited_ports();
    });
}

std::optional<Registrations> Server::registrations() const {
    if (!registry_ || view_->is_read_only) return std::nullopt;
    return registry_->records(*view_, scheduler_.now());
}

void Server::forward(const Attribute& trap) {
    constexpr unsigned kMostChores = 1000;
    if (chores_ > kMostChores) return;
    post([this, trap] {
        if (registry_ && !view_->is_read_only) reporter_->forward(*view_, registry_->subscriptions, trap);
    });
}

void Server::receive(const Message& message) {
    const Mad mad = Mad::from(message.mad);
    const bool is_about_report = mad.method() == (message.timed_out ? Method::report : Method::report_response);
    if (is_about_report) {
        post([this, message] {
            if (registry_) reporter_->receive(message, registry_->subscriptions);
        });
    } else if (mad.method() == (message.timed_out ? Method::get_table : Method::get_table_response)) {
        post([this, message] { mirror_.receive(message); });
    } else if (message.timed_out) {
        return;  // A client has gone while its table was under way.
    } else if (message.mad.size() < kSaHeaderSize || mad.mad_class() != MadClass::administration) {
        ++malformed_;
    } else if (!mad.is_response()) {
        admit({message.from, mad, scheduler_.now()});
    }
}

void Server::admit(const Request& request) {
    std::unique_lock lock(mutex_);
    const View& view = *inbox_.view;
    if (!view.settings) return;
    ++requests_;
    const std::uint64_t key = request.mad.wide(IB_SA_MKEY_F);
    const bool is_served = request.mad.has_known_version() && handler_for(request.mad);
    // The enhanced trust model drops a wrong key later, where it can be reported.
    if (key != 0 && key != view.settings->sa_key && !(is_served && view.settings->sa_enhanced_trust_model)) return;
    if (is_served) {
        enqueue(request);
        start_draining();
        return;
    }
    lock.unlock();
    const std::uint16_t refusal = request.mad.has_known_version() ? status::kUnsupported : status::kBadVersion;
    sender_.send(request.from, error_reply(request.mad, refusal));
}

void Server::enqueue(const Request& request) {
    FairQueue& queue = is_large(request.mad) ? inbox_.large : inbox_.quick;
    queue.push(place_in_queue(*inbox_.view, request), request, scheduler_.now());
}

void Server::start_draining() {
    if (!inbox_.view->snapshot || inbox_.is_draining) return;
    inbox_.is_draining = true;
    post([this] { drain(); });
}

void Server::hold(const Request& request) {
    held_.push(place_in_queue(*view_, request), request, scheduler_.now());
    if (!retry_.running()) retry_.start(kRetryHeldAfter, [this] { release_held(); });
}

void Server::release_held() {
    retry_.stop();
    const std::scoped_lock lock(mutex_);
    while (const std::optional<Request> request = held_.pop(scheduler_.now())) enqueue(*request);
    if (!inbox_.view->settings) {
        inbox_.quick.clear();
        inbox_.large.clear();
    }
    start_draining();
}

void Server::drain() {
    for (unsigned turn = 0; turn < kRequestsPerTurn; ++turn) {
        std::unique_lock lock(mutex_);
        // A newer view has been posted, and the requests behind it may be from its ports.
        if (inbox_.view != view_) break;
        const std::optional<Request> request = registry_ ? inbox_.quick.pop(scheduler_.now()) : std::nullopt;
        inbox_.is_draining = request.has_value();
        lock.unlock();
        if (!request) return answer_large();
        answer(*request);
    }
    answer_large();
    post([this] { drain(); });
}

/// Holds the request if the snapshot lacks the requester, which is then newer than it. Nothing, too, for a
/// request that is dropped.
std::optional<Query> Server::query_for(const Request& request, const Aliases& aliases) {
    const Mad& mad = request.mad;
    const EndPort* requester = requester_at(*view_, request.from);
    if (!requester) {
        hold(request);
        return std::nullopt;
    }
    Query query{*view_,
                aliases,
                ByteView(mad.bytes).subspan(kSaHeaderSize),
                mad.wide(IB_SA_COMPMASK_F),
                mad.modifier(),
                mad.method() != Method::get,
                mad.wide(IB_SA_MKEY_F) != 0 && mad.wide(IB_SA_MKEY_F) == view_->settings->sa_key,
                request.from,
                *requester,
                scheduler_.now()};
    const std::string_view cause = why_dropped(query, mad);
    if (cause.empty()) return query;
    drops_.note(query, cause);
    return std::nullopt;
}

void Server::answer(const Request& request) {
    const bool registers = request.mad.method() == Method::set || request.mad.method() == Method::remove;
    if (registers && view_->is_read_only) return;
    const Aliases& aliases = *registry_->aliases();
    const std::optional<Query> query = query_for(request, aliases);
    if (!query) return;
    const Handler handler = handler_for(request.mad);
    Answer result = handler.reads_subnet ? handler.reads_subnet(*query) : handler.uses_registry(*query, *registry_);
    // A join that is held has not been refused.
    if (may_be_outdated(*query)) registry_->pending.refusals.clear();
    reply(request, *query, std::move(result).into_reply(request.mad));
    report_changes();
}

void Server::answer_large() {
    struct Job {
        Request request;
        std::shared_ptr<const View> view;
        std::shared_ptr<const Aliases> aliases;
        Bytes reply;
    };
    while (registry_ && !is_making_table_) {
        std::unique_lock lock(mutex_);
        const std::optional<Request> request = inbox_.large.pop(scheduler_.now());
        lock.unlock();
        if (!request) return;
        const auto job = std::make_shared<Job>(Job{*request, view_, registry_->aliases()});
        const std::optional<Query> query = query_for(job->request, *job->aliases);
        if (!query) continue;
        is_making_table_ = true;
        scheduler_.offload(
            WorkQueue::queries,
            [job, query] {
                job->reply = handler_for(job->request.mad).reads_subnet(*query).into_reply(job->request.mad);
            },
            [this, job, query, alive = std::weak_ptr(alive_)] {
                if (alive.expired()) return;
                is_making_table_ = false;
                reply(job->request, *query, job->reply);
                answer_large();
            });
    }
}

/// A port that asks is Active and has its keys, whatever the snapshot says.
bool Server::may_be_outdated(const Query& query) const {
    return query.view.is_unchecked || !is_in_service(query.snapshot(), &query.requester) || !query.requester.pkeys ||
           scheduler_.now() < expects_snapshot_until_;
}

void Server::reply(const Request& request, const Query& query, const Bytes& bytes) {
    const Mad header = Mad::from(bytes);
    const bool is_table = (header[IB_SA_RMPP_FLAGS_F] & kRmppActive) != 0;
    const bool says_no = header.status() != status::kOk || bytes.size() == kSaHeaderSize;
    if (says_no && may_be_outdated(query)) return hold(request);
    if (is_table && !budget_.admits(query.requester.guid, bytes.size(), scheduler_.now())) return hold(request);
    {
        const std::scoped_lock lock(mutex_);
        latencies_.add(scheduler_.now() - request.arrived);
    }
    // The only likely failure is a repeated query whose first answer is still on its way.
    sender_.send(request.from, bytes, is_table ? Patience{0ms, kSegmentRetries} : Patience{});
}

void Server::report_changes() {
    if (!registry_) return;
    RegistryChanges& pending = registry_->pending;
    for (const Event& event : std::exchange(pending.events, {}))
        reporter_->announce(*view_, registry_->subscriptions, event);
    for (Refusal& refusal : std::exchange(pending.refusals, {})) refusals_.note(std::move(refusal));
    for (const std::string& warning : std::exchange(pending.warnings, {}))
        events_.emit(event::kSaProblem, "{}", warning);
    for (const weft::Event& note : std::exchange(pending.notes, {})) events_.write(note);
    if (!pending.changed) return;
    pending.changed = false;
    if (!flush_.running()) flush_.start(kGatherJoinsFor, [this] { flush_changes(); });
    if (!store_.running())
        store_.start(kStoreAfter, [this] {
            if (auto records = registrations()) hooks_.store(std::move(*records));
        });
}

void Server::flush_changes() {
    if (!registry_) return;
    RegistryChanges& pending = registry_->pending;
    Changes changes{.term = term_, .must_rejoin = std::exchange(pending.must_rejoin, {})};
    for (const Lid mlid : std::exchange(pending.mlids, {}))
        changes.attachments[mlid] = registry_->attachments(*view_, mlid);
    const auto& aliases = registry_->aliases()->all();
    for (const Guid port : std::exchange(pending.new_aliases, {}))
        changes.aliases[port] = aliases.contains(port) ? aliases.at(port) : std::vector<Guid>{};
    hooks_.changed(std::move(changes));
}

}  // namespace weft::sa
