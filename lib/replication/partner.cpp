#include "replication/partner.hpp"

#include "model/dismissals.hpp"
#include "policy/jobs.hpp"

namespace weft::replication {
namespace {

/// A master tells its standbys of each change. This is for when that is lost.
constexpr Duration kAskLeaderEvery = 1s;
/// A host that always claims to be ahead must not keep us busy.
constexpr Duration kRaiseTermEvery = 1s;
constexpr Duration kFirstRetry = 250ms;
constexpr unsigned kMostRetries = 6;

std::string obstacle_for(CallResult::Fault fault, const Settings& settings) {
    switch (fault) {
        case CallResult::Fault::no_channel: return "it is of an earlier release; upgrade it";
        case CallResult::Fault::later_format: return "it is of a later release, with another format; upgrade this one";
        case CallResult::Fault::other_key:
            return settings.manager_secret.empty() ? "it has a manager_secret_file, or another sm_key or sa_key"
                                                   : "it does not have the secret of our manager_secret_file";
        default: return {};
    }
}

}  // namespace

std::uint64_t Home::orders_digest() const {
    return state.orders()->digest() ^ state.jobs()->digest() ^ digest_of(state.hardware()->dismissed);
}

Partner::Partner(Home& home, Guid guid, std::function<void(bool)> on_progress)
    : home_(home),
      guid_(guid),
      on_progress_(std::move(on_progress)),
      caller_(home.context.smps, home.key, guid, target_),
      supplies_{Supply(home.context.scheduler, home.encoder, Stream::decisions),
                Supply(home.context.scheduler, home.encoder, Stream::records)},
      decisions_(home.context, home.key, guid, target_, Stream::decisions),
      records_(home.context, home.key, guid, target_, Stream::records),
      next_(home.context.scheduler) {}

void Partner::locate(std::string name, const Target& target) {
    name_ = std::move(name);
    target_ = target;
}

void Partner::greet_soon() {
    if (is_due_) return;
    is_due_ = true;
    next_.start(0s, [this] {
        if (talk_.running()) return;
        talk_ = talk();
        talk_.start();
    });
}

void Partner::inherit(Heritage heritage) {
    heritage_ = heritage;
    if (heritage == Heritage::nothing) return;
    failures_ = 0;
    // Its partitions may have been passed over.
    if (has_newer_heritage()) copied_serial_ = 0;
    greet_soon();
}

void Partner::hand_over(bool stays, std::function<void(std::string)> done) {
    handover_ = {stays, std::move(done)};
    greet_soon();
}

bool Partner::is_followed() const { return standing_ && home_.hooks.leader() == guid_ && home_.hooks.trusts(guid_); }

bool Partner::has_newer_heritage() const {
    return heritage_ == Heritage::state && standing_ && standing_->version > home_.state.version();
}

bool Partner::wants_decisions() const {
    if (!standing_ || standing_->serial == copied_serial_) return false;
    if (is_followed()) return standing_->is_master;
    if (has_newer_heritage()) return true;
    const bool inherits = heritage_ != Heritage::nothing;
    const bool takes_orders = inherits || (home_.is_master() && home_.hooks.trusts(guid_));
    // A standby that is only behind has nothing to give.
    const bool is_behind = !inherits && !standing_->is_master && !has_stored(home_.serial);
    return takes_orders && !is_behind && standing_->orders_digest != home_.orders_digest();
}

bool Partner::wants_records() const {
    if (!is_followed()) return has_newer_heritage();
    return standing_->is_master &&
           (standing_->version != copied_version_ || standing_->version != home_.state.version());
}

bool Partner::has_untaken_orders() const {
    return standing_ && home_.is_master() && !home_.hooks.trusts(guid_) && has_stored(home_.serial) &&
           standing_->orders_digest != home_.orders_digest();
}

void Partner::hear(const Standing& standing) {
    if (home_.state.is_foreign() && standing.version != StateVersion{}) home_.hooks.drop_foreign_state();
    // Its own version would otherwise outrank all that we give it.
    const bool is_ahead = home_.is_master() && !standing.is_master && standing.version > home_.state.version();
    const Time now = home_.context.scheduler.now();
    if (is_ahead && now >= next_raise_) {
        next_raise_ = now + kRaiseTermEvery;
        home_.state.begin_term(standing.version.term);
    }
    standing_ = standing;
    stored_there_ = standing.stored_serial <= home_.serial ? standing.stored_serial : 0;
    if (has_stored(home_.serial)) has_lapsed_ = false;
}

Task Partner::talk() {
    while (is_due_) {
        is_due_ = false;
        if (handover_) co_await send_handover();
        co_await greet();
        if (wants_decisions()) co_await copy_decisions();
        if (!wants_records() || records_task_.running()) continue;
        records_task_ = copy_records();
        records_task_.start();
    }
    if (!next_.running() && home_.hooks.leader() == guid_ && failures_ == 0)
        next_.start(kAskLeaderEvery, [this] { greet_soon(); });
    on_progress_(false);
}

Task Partner::greet() {
    is_greeting_ = true;
    const Bytes request = home_.standing(stored_here_).packed_after(request_for(Call::greet, home_.hooks.own_port()));
    const CallResult result = co_await caller_.call(request);
    is_greeting_ = false;
    const std::pair before{standing_, obstacle_};
    if (caller_.session() != session_) {
        // Its serials start again, so what we have just said of them is void.
        if (stored_here_ != 0) is_due_ = true;
        session_ = caller_.session();
        copied_serial_ = stored_here_ = 0;
        copied_version_.reset();
    }
    const bool has_answered = result.fault == CallResult::Fault::none;
    if (has_answered && Verdict{result.answer.front()} == Verdict::done) {
        Unpacker fields(ByteView(result.answer).subspan(1));
        if (!standing_) set_obstacle("");
        hear(Standing::from(fields));
        if (is_copied()) failures_ = 0;
    } else {
        standing_.reset();
        set_obstacle(has_answered ? "its allowed_sm_guids lacks this one, or it serves too many others"
                                  : obstacle_for(result.fault, *home_.context.settings));
        note_failure();
    }
    on_progress_(std::pair{standing_, obstacle_} != before);
}

Task Partner::send_handover() {
    const Handover handover = *std::exchange(handover_, {});
    const Bytes request = request_for(Call::hand_over, home_.hooks.own_port()).add<std::uint8_t>(handover.stays).bytes;
    const CallResult result = co_await caller_.call(request);
    if (result.fault == CallResult::Fault::none)
        handover.done(Verdict{result.answer.front()} == Verdict::done ? "" : "it refuses");
    else if (result.fault == CallResult::Fault::silent)
        handover.done("no answer");
    else
        handover.done(obstacle_for(result.fault, *home_.context.settings));
}

Task Partner::copy_decisions() {
    const std::uint32_t serial = standing_->serial;
    const Fetcher::Result result = co_await decisions_.fetch(home_.hooks.own_port());
    if (!accept(result) || !wants_decisions()) co_return;
    SharedState decisions = decisions_.state();
    if (heritage_ == Heritage::withdrawals) {
        if (decisions.orders) home_.hooks.take_withdrawals(guid_, *decisions.orders);
        // Its orders have not been stored here, so `copied_serial_` stays.
        heritage_ = Heritage::nothing;
        co_return on_progress_(true);
    }
    const bool is_older = decisions.version.term < home_.state.version().term;
    const bool is_inherited = has_newer_heritage() && decisions.version > home_.inherited;
    if (is_inherited) home_.inherited = decisions.version;
    if (is_older || (!is_followed() && !is_inherited)) decisions.partitions = nullptr;
    home_.state.remember_partner(guid_, name_);
    const bool was_followed = is_followed();
    home_.hooks.take_decisions(guid_, decisions);
    // What it has sent has cost it our trust, and must not be reported as stored.
    if (was_followed && !is_followed()) co_return on_progress_(true);
    take_known_managers(decisions);
    copied_serial_ = serial;
    awaited_saves_ = home_.state.store().saves();
    note_stored();
    on_progress_(true);
}

/// One that is cut off now may hold a grant, so our removals must wait for it too.
void Partner::take_known_managers(const SharedState& decisions) {
    if (!decisions.managers) return;
    for (const auto& [guid, name] : decisions.managers->ports) {
        const bool is_new = guid != home_.hooks.own_port() && !home_.state.partners().contains(guid);
        if (is_new && !home_.context.settings->excludes_manager(guid)) home_.state.remember_partner(guid, name);
    }
}

Task Partner::copy_records() {
    const Fetcher::Result result = co_await records_.fetch(home_.hooks.own_port());
    const SharedState& records = records_.state();
    if (accept(result) && wants_records()) {
        if (records.version >= home_.state.version()) {
            copied_version_ = records.version;
            home_.hooks.take_records(records);
            greet_soon();
        } else {
            set_obstacle(fmt::format("its copy is refused, as version {} is older than our {}", records.version.text(),
                                     home_.state.version().text()));
            note_failure();
        }
    }
    on_progress_(true);
}

bool Partner::accept(const Fetcher::Result& result) {
    if (result.is_done) {
        set_obstacle("");
        return true;
    }
    if (!result.refusal.empty()) set_obstacle("its copy is refused, as " + result.refusal);
    note_failure();
    return false;
}

void Partner::note_failure() {
    const bool is_leader = home_.hooks.leader() == guid_;
    // With `sweep_interval 0` a master must fall silent.
    if (!is_due_ && (is_leader || failures_ < kMostRetries))
        next_.start(kFirstRetry * (1U << std::min(failures_, kMostRetries)), [this] { greet_soon(); });
    ++failures_;
}

void Partner::set_obstacle(std::string obstacle) {
    if (obstacle == obstacle_) return;
    obstacle_ = std::move(obstacle);
    if (!obstacle_.empty())
        home_.context.events.emit(event::kOtherManager.about(guid_),
                                  "no state is shared with the subnet manager on {}: {}", name_, obstacle_);
}

void Partner::note_stored() {
    if (stored_here_ == copied_serial_ || home_.state.store().stored() < awaited_saves_) return;
    stored_here_ = copied_serial_;
    greet_soon();
}

Bytes Partner::serve(Call call, Unpacker& fields) {
    if (call == Call::greet) {
        // What it says is taken from its answer to our own greeting, which cannot be from an earlier run of ours.
        const Standing standing = Standing::from(fields);
        if (standing != standing_) greet_soon();
        return home_.standing(stored_here_).packed_after(answer_with(Verdict::done));
    }
    const auto stream = fields.take<std::uint8_t>();
    if (stream >= supplies_.size() || home_.state.is_foreign()) return answer_with(Verdict::refused).bytes;
    Supply& supply = supplies_.at(stream);
    if (call == Call::describe) return supply.describe();
    if (call == Call::read) return supply.read(fields.take<std::uint32_t>());
    if (call != Call::open) return answer_with(Verdict::refused).bytes;
    SharedState state = home_.state.shared();
    if (home_.context.settings->manager_secret.empty()) state.keys = nullptr;
    return supply.open(fields.take<std::uint64_t>(), std::move(state));
}

}  // namespace weft::replication
