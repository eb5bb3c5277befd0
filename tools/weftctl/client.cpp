#include "tools/weftctl/client.hpp"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstring>

#include "base/text.hpp"
#include "config/values.hpp"
#include "control/commands.hpp"
#include "control/places.hpp"
#include "tools/weftctl/model.hpp"

namespace weft::ctl {
namespace {

constexpr timeval kPatience{.tv_sec = 30};

class Connection {
public:
    explicit Connection(std::string path)
        : path_(std::move(path)), descriptor_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)), error_(connect()) {}
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection() { close(descriptor_); }

    bool nobody_listens() const { return error_ == ENOENT || error_ == ECONNREFUSED || error_ == ENOTDIR; }

    std::string exchange(const std::string& request) const {
        if (error_ != 0) give_up(error_);
        if (send(descriptor_, request.data(), request.size(), MSG_NOSIGNAL) < 0) give_up(errno);
        std::string answer;
        std::array<char, 65536> chunk{};
        while (!answer.ends_with('\n')) {
            const ssize_t count = recv(descriptor_, chunk.data(), chunk.size(), 0);
            if (count <= 0) give_up(count == 0 ? ECONNRESET : errno);
            answer.append(chunk.data(), count);
        }
        return answer;
    }

private:
    /// Returns the errno, or 0.
    int connect() const {
        const control::SocketName name(path_);
        sockaddr_un address{.sun_family = AF_UNIX};
        if (name.text().size() >= sizeof address.sun_path) return ENAMETOOLONG;
        name.text().copy(address.sun_path, sizeof address.sun_path);
        for (const int direction : {SO_SNDTIMEO, SO_RCVTIMEO})
            setsockopt(descriptor_, SOL_SOCKET, direction, &kPatience, sizeof kPatience);
        return ::connect(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ? 0 : errno;
    }

    [[noreturn]] void give_up(int error) const {
        if (error == EAGAIN) fail("weftd at {} did not answer within {} seconds", path_, kPatience.tv_sec);
        fail("cannot talk to weftd at {}: {}{}", path_, std::strerror(error),
             error == EACCES ? "; only its user and group may" : "");
    }

    std::string path_;
    int descriptor_;
    int error_;
};

std::optional<std::uint64_t> wanted_guid(const ParsedArguments& arguments) {
    const auto text = arguments.value("guid");
    if (!text) return std::nullopt;
    const auto guid = config::parse_hexadecimal(*text);
    if (!guid) throw UsageError(fmt::format("-g: expected a port GUID in hexadecimal, not {}", quote(*text)));
    return guid;
}

std::optional<std::string> live_socket(const control::Places& places, std::optional<std::uint64_t> guid) {
    places.check_owner();
    std::vector<std::string> paths = guid ? std::vector{places.socket_path(*guid)} : places.socket_paths();
    std::erase_if(paths, [](const std::string& path) { return Connection(path).nobody_listens(); });
    if (paths.size() > 1) fail("several daemons are running; choose one with -g GUID: {}", join(paths, ", "));
    return paths.empty() ? std::nullopt : std::optional(paths.front());
}

std::string find_socket(const ParsedArguments& arguments) {
    if (const auto path = arguments.value("socket")) return *path;
    const auto guid = wanted_guid(arguments);
    const bool only_simulation = arguments.has("simulation");
    const auto real = control::Places::of_real_daemon();
    const auto simulated = control::Places::of_simulation();
    if (const auto path = only_simulation ? std::nullopt : live_socket(real, guid)) return *path;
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

Json result_in(const std::string& line, const std::string& source) {
    Json answer = Json::parse(line, nullptr, false);
    if (answer.contains("error")) throw Error(text_of(answer["error"]));
    if (!answer.contains("result")) fail("what listens at {} is not weftd", source);
    return std::move(answer["result"]);
}

}  // namespace

std::vector<Flag> client_flags(std::initializer_list<Flag> more) {
    std::vector<Flag> flags(more);
    flags.insert(flags.end(), kClientFlags.begin(), kClientFlags.end());
    return flags;
}

std::vector<Flag> model_flags(std::initializer_list<Flag> more) {
    std::vector<Flag> flags = client_flags(more);
    flags.insert(flags.end(), {{"topology", 0, true}, {"config", 'F', true}});
    return flags;
}

Json ask_daemon(const ParsedArguments& arguments, const Json& request) {
    const std::string path = find_socket(arguments);
    return result_in(Connection(path).exchange(request_line(request)), path);
}

Json ask(const ParsedArguments& arguments, const Json& request) {
    if (!arguments.has("topology") && arguments.has("config")) throw UsageError("-F goes with --topology here");
    if (!arguments.has("topology")) return ask_daemon(arguments, request);
    const Json& command = request.at("command");
    const bool needs_routes = command == "path" || command == "who-uses" || command == "contention";
    return result_in(control::answer(request_line(request), Model(arguments).status(needs_routes)).line, {});
}

ParsedArguments with_socket_found(ParsedArguments arguments) {
    arguments.add("socket", find_socket(arguments));
    return arguments;
}

void print_result(const ParsedArguments& arguments, const Json& result, void (*print_text)(const Json&)) {
    if (arguments.has("json"))
        fmt::print("{}\n", result.dump(2, ' ', false, Json::error_handler_t::replace));
    else
        print_text(result);
}

std::string listed_names(const Json& items, std::size_t most) {
    std::vector<std::string> names;
    for (const Json& item : items) names.push_back(text_of(item.at("name")));
    return join_some(std::move(names), most);
}

}  // namespace weft::ctl
