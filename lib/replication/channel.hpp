// Calls between managers that nobody else can read, forge or replay. Each is one directed-route Get of SMInfo, which
// is the only SMP that devices leave to the manager, and which needs no LID, route, P_Key or RMPP.
//
// A caller first asks for the callee's challenge. The keys for both directions come from the shared key, that
// challenge and the callee's port GUID. A request is the caller's random name, a count, and 36 sealed bytes. The answer
// is 48 sealed bytes. The callee takes each count once, and a new challenge voids all that was recorded before.
#pragma once

#include "access/context.hpp"
#include "base/task.hpp"

namespace weft::replication {

/// Of the calls, and of the copies that they carry.
constexpr std::uint8_t kFormat = 1;
constexpr std::size_t kRequestSize = 36;
constexpr std::size_t kAnswerSize = 48;

using Key = std::array<std::uint8_t, 32>;
using Challenge = std::array<std::uint8_t, 16>;

/// From the manager secret or, without one, from `sm_key` and `sa_key`.
Key shared_key(const Settings& settings);
std::uint64_t random_number();
/// Whether a Get of SMInfo with this modifier is for a Callee.
bool is_call(std::uint32_t modifier);

struct CallResult {
    enum class Fault : std::uint8_t { none, silent, no_channel, later_format, other_key };

    Fault fault = Fault::none;
    /// Of `kAnswerSize`, unless there is a fault.
    Bytes answer;
};

/// Makes one call at a time.
class Caller {
public:
    /// `key` and `target` are read at each call.
    Caller(SmpClient& smps, const Key& key, Guid callee, const Target& target)
        : smps_(smps), key_(key), callee_(callee), target_(target) {}

    TaskFor<CallResult> call(Bytes request);
    /// Counts the callee's challenges. With a new one, it has forgotten all earlier calls.
    unsigned session() const { return session_; }

private:
    TaskFor<Reply> exchange(std::uint32_t modifier, Attribute data);
    TaskFor<CallResult::Fault> ask_for_challenge();
    TaskFor<CallResult> call_once(const Bytes& request);

    SmpClient& smps_;
    const Key& key_;
    Guid callee_;
    const Target& target_;
    std::optional<Challenge> challenge_;
    unsigned session_ = 0;
    std::uint64_t name_ = random_number();
    std::uint32_t count_ = 0;
};

class Callee {
public:
    /// Gets `kRequestSize` bytes, and returns at most `kAnswerSize`.
    using Serve = std::function<Bytes(ByteView request)>;

    Callee(const Key& key, Serve serve) : key_(key), serve_(std::move(serve)) { start_anew(); }

    /// Nothing if the request is not authentic, or has been overtaken by a later one.
    std::optional<Attribute> answer(Guid own_port, std::uint32_t modifier, const Attribute& request);
    void start_anew();

private:
    struct LastCall {
        std::uint32_t count = 0;
        /// The kernel repeats a request whose answer is lost, and a nonce must not seal two different answers.
        Attribute answer;
    };

    const Key& key_;
    Serve serve_;
    Challenge challenge_{};
    /// By the caller's name.
    std::map<std::uint64_t, LastCall> last_calls_;
};

}  // namespace weft::replication
