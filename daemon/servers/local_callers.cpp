#include "daemon/servers/local_callers.hpp"

#include <pwd.h>

#include <fstream>
#include <thread>

#include "base/text.hpp"

namespace weft {
namespace {

/// The directory service may lie behind the very fabric that the order is to mend.
constexpr Duration kPatienceWithDirectory = 100ms;

std::string look_up_user(uid_t user) {
    passwd entry{};
    passwd* found = nullptr;
    std::array<char, 16384> buffer{};
    getpwuid_r(user, &entry, buffer.data(), buffer.size(), &found);
    return found ? printable(found->pw_name) : "";
}

/// The kernel keeps it through su and sudo. A service has none.
std::optional<uid_t> login_user(pid_t process) {
    constexpr auto kNoLogin = static_cast<uid_t>(-1);
    std::ifstream file(fmt::format("/proc/{}/loginuid", process));
    uid_t user = kNoLogin;
    file >> user;
    return file && user != kNoLogin ? std::optional(user) : std::nullopt;
}

}  // namespace

std::string LocalCallers::name_of(uid_t user) {
    const bool is_new = !names_.contains(user);
    if (is_new) {
        std::packaged_task<std::string(uid_t)> lookup(look_up_user);
        names_[user] = lookup.get_future();
        std::thread(std::move(lookup), user).detach();
    }
    const std::shared_future<std::string> future = names_[user];
    if (future.wait_for(is_new ? kPatienceWithDirectory : Duration{}) != std::future_status::ready) return "";
    if (future.get().empty()) names_.erase(user);
    return future.get();
}

control::Caller LocalCallers::identify(const ucred& peer) {
    const std::string user = name_of(peer.uid);
    std::string details = fmt::format("uid {}, pid {}", peer.uid, peer.pid);
    EventFields fields{{"via", "socket"}, {"uid", std::to_string(peer.uid)}, {"pid", std::to_string(peer.pid)}};
    if (!user.empty()) fields.emplace_back("user", user);
    if (const std::optional<uid_t> login = login_user(peer.pid); login && *login != peer.uid) {
        const std::string name = name_of(*login);
        details += ", logged in as " + (name.empty() ? fmt::format("uid {}", *login) : name);
        fields.emplace_back("login_uid", std::to_string(*login));
    }
    return {fmt::format("{} ({})", user.empty() ? "a user" : user, details), fields};
}

}  // namespace weft
