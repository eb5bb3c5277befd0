#include "tools/weftctl/client.hpp"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstring>

#include "base/text.hpp"
#include "config/values.hpp"
#include "control/commands.hpp"
#include "control/places.hpp"
#include "reports/times.hpp"
#include "tools/weftctl/model.hpp"

namespace weft::ctl {
namespace {

/// Returns the errno, or 0. While the daemon's backlog is full, a blocking socket waits for its turn.
int connect_to(int descriptor, const std::string& path) {
    const control::SocketName name(path);
    sockaddr_un address{.sun_family = AF_UNIX};
    if (name.text().size() >= sizeof address.sun_path) return ENAMETOOLONG;
    name.text().copy(address.sun_path, sizeof address.sun_path);
    while (connect(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
        if (errno != EINTR) return errno;
    return 0;
}

bool nobody_listens(const std::string& path) {
    const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    const int error = connect_to(probe, path);
    close(probe);
    return error == ENOENT || error == ECONNREFUSED || error == ENOTDIR;
}

class Connection {
public:
    Connection(std::string path, std::chrono::seconds patience)
        : path_(std::move(path)), patience_(patience), descriptor_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
        const timeval timeout{.tv_sec = patience.count()};
        for (const int direction : {SO_SNDTIMEO, SO_RCVTIMEO})
            setsockopt(descriptor_, SOL_SOCKET, direction, &timeout, sizeof timeout);
    }
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection() { close(descriptor_); }

    std::string exchange(const std::string& request) const {
        const int error = connect_to(descriptor_, path_);
        if (error != 0) give_up(error);
        if (send(descriptor_, request.data(), request.size(), MSG_NOSIGNAL) < 0) give_up(errno);
        std::string answer;
        std::array<char, 65536> chunk{};
        while (!answer.ends_with('\n')) {
            const ssize_t count = recv(descriptor_, chunk.data(), chunk.size(), 0);
            // Stopping and continuing the process interrupts a call that has a timeout.
            if (count < 0 && errno == EINTR) continue;
            if (count <= 0)
                give_up(count == 0 ? ECONNRESET : errno, "; if that was an order, it may have been carried out");
            answer.append(chunk.data(), count);
        }
        return answer;
    }

private:
    [[noreturn]] void give_up(int error, const char* advice = "") const {
        if (error == EAGAIN) fail("weftd at {} did not answer within {} seconds{}", path_, patience_.count(), advice);
        fail("cannot talk to weftd at {}: {}{}", path_, std::strerror(error),
             error == EACCES ? "; only its user and group may" : advice);
    }

    std::string path_;
    std::chrono::seconds patience_;
    int descriptor_;
};

std::optional<std::uint64_t> wanted_guid(const Options& options) {
    const auto text = options.guid;
    if (!text) return std::nullopt;
    const auto guid = config::parse_hexadecimal(*text);
    if (!guid) throw UsageError(fmt::format("-g: expected a port GUID in hexadecimal, not {}", quote(*text)));
    return guid;
}

std::optional<std::string> live_socket(const control::Places& places, std::optional<std::uint64_t> guid) {
    places.check_owner();
    std::vector<std::string> paths = guid ? std::vector{places.socket_path(*guid)} : places.socket_paths();
    std::erase_if(paths, nobody_listens);
    if (paths.size() > 1) fail("several daemons are running; choose one with -g GUID: {}", join(paths, ", "));
    return paths.empty() ? std::nullopt : std::optional(paths.front());
}

std::string find_socket(const Options& options) {
    if (options.socket) return *options.socket;
    const auto guid = wanted_guid(options);
    const bool only_simulation = options.simulation;
    const auto real = control::Places::of_real_daemon();
    const auto simulated = control::Places::of_simulation();
    if (!only_simulation) {
        if (const auto path = live_socket(real, guid)) return *path;
    }
    if (const auto path = live_socket(simulated, guid)) {
        if (!only_simulation) fmt::print(stderr, "weftctl: no real weftd is running; this is the simulation\n");
        return *path;
    }
    fail("no weftd{} is listening in {}; if it runs with OSM_CACHE_DIR, set that here too",
         guid ? fmt::format(" for port {:#018x}", *guid) : "", (only_simulation ? simulated : real).runtime_directory);
}

std::string request_line(const Json& request) {
    std::string line = request.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
    if (line.size() > control::kLongestRequest) fail("a request may have {} bytes at most", control::kLongestRequest);
    return line;
}

/// As seconds since 1970, "5" or "20270101" would pass for a time and mean nothing.
void refuse_short_number(const std::optional<std::string>& time) {
    constexpr std::uint64_t kEarliestSecond = 100'000'000;
    const std::uint64_t number = parse_number(time.value_or(""), 10).value_or(0);
    if (number > 0 && number < kEarliestSecond)
        fail("{} is not a time; give an age with its unit, such as 5m, or a date such as 2027-01-31", quote(*time));
}

/// The daemon may run in another time zone, so it gets seconds.
Json with_times(const Options& options, Json request) try {
    const WallTime now = wall_now();
    for (const auto* time : {&options.since, &options.until, &options.at}) refuse_short_number(*time);
    if (options.at && options.since) control::parse_period(options.since, options.at, now);
    const auto [since, until] = control::parse_period(options.since, options.until, now);
    if (options.since) request["since"] = in_seconds(since);
    if (options.until) request["until"] = in_seconds(until);
    if (options.at && options.at != "now") request["at"] = in_seconds(control::parse_end_time(*options.at, now));
    return request;
} catch (const Error& error) {
    throw UsageError(error.what());
}

/// The moment goes to standard error, so that what a script reads is the same as for the present.
void tell_of_past(const Json& result) {
    if (result.contains("at") && result.contains("recorded") && !result.contains("died"))
        fmt::print(stderr, "As of {}, {}by the record of {}:\n", date_of(result["at"]),
                   result.value("in_gap", false) ? "when nothing was being recorded, " : "",
                   date_of(result["recorded"]));
    if (result.contains("died"))
        fmt::print("This went down at {}. These are its routes from just before.\n", date_of(result["died"]));
}

Json result_in(const std::string& line, const std::string& source) {
    Json answer = Json::parse(line, nullptr, false);
    if (answer.contains("error")) throw Error(text_of(answer["error"]));
    if (!answer.contains("result")) fail("what listens at {} is not weftd", source);
    return std::move(answer["result"]);
}

}  // namespace

Json ask_daemon(const Options& options, const Json& request) {
    const std::string line = request_line(with_times(options, request));
    const std::string path = find_socket(options);
    return result_in(Connection(path, options.patience).exchange(line), path);
}

Json ask(const Options& options, const Json& request) {
    if (!options.topology && options.config) throw UsageError("-F goes with --topology here");
    if (!options.topology) return ask_daemon(options, request);
    if (options.at || options.since || options.until)
        throw UsageError("only a daemon has a history, so --topology takes no --at, --since or --until");
    const Json& command = request.at("command");
    const bool needs_routes = command == "path" || command == "who-uses" || command == "contention";
    return result_in(control::answer(request_line(request), status_of(load_site(options), needs_routes)).line, {});
}

Options with_socket_found(Options options) {
    options.socket = find_socket(options);
    return options;
}

void print_result(const Options& options, const Json& result, void (*print_text)(const Json&)) {
    if (options.json) return fmt::print("{}\n", result.dump(2, ' ', false, Json::error_handler_t::replace));
    tell_of_past(result);
    print_text(result);
}

std::string date_of(const Json& seconds) { return control::date_text(control::wall_time_of(seconds.get<double>())); }

std::string listed_names(const Json& items, std::size_t most) {
    std::vector<std::string> names;
    for (const Json& item : items) names.push_back(text_of(item.at("name")));
    return join_some(std::move(names), most);
}

}  // namespace weft::ctl
