#include "daemon/servers/ufm_listener.hpp"

#include "credentials/ufm_files.hpp"
#include "credentials/users.hpp"
#include "daemon/servers/ufm_routes.hpp"

namespace weft::ufm {
namespace {

/// The queue answers every order sooner.
constexpr Duration kTimeForOrder = 10min;
constexpr EventKind kLoginFailed{"login_failed", Level::warning};

http::Reply login_request() {
    http::Reply reply = http::refusal(401, "give a user's name and password, with Basic authentication");
    reply.headers.emplace_back("WWW-Authenticate", R"(Basic realm="Weft", charset="UTF-8")");
    return reply;
}

http::Reply shut_out_reply() {
    http::Reply reply = http::refusal(429, "too many logins from this address have failed; wait for a minute");
    reply.headers.emplace_back("Retry-After", std::to_string(FailedLogins::kMemory.count()));
    return reply;
}

}  // namespace

Listener::Listener(const Settings& settings, Scheduler& loop, EventSink& events, Hooks hooks)
    : certificate_file_(settings.ufm_certificate_file),
      private_key_file_(settings.ufm_private_key_file),
      users_file_(settings.ufm_users_file),
      loop_(loop),
      events_(events),
      hooks_(std::move(hooks)),
      server_({.address = settings.ufm_listen,
               .tls = credentials::load_ufm_files(settings),
               .longest_body = kLongestBody,
               .time_to_answer = kTimeForOrder,
               .answer = std::bind_front(&Listener::serve, this)},
              loop, hooks_.status) {}

void Listener::reload_certificate() {
    server_.replace_tls([this]() -> credentials::TlsContext {
        try {
            return credentials::load_tls_context(certificate_file_, private_key_file_);
        } catch (const Error& error) {
            events_.emit(event::kConfigurationProblem, "{}; keeping the old certificate", error.what());
            return nullptr;
        }
    });
}

void Listener::serve(http::Server& server, const http::Request& request, const http::Respond& respond) {
    const std::variant<std::string, http::Reply> login = check_login(request);
    if (const auto* refused = std::get_if<http::Reply>(&login)) return respond(*refused);
    // A browser adds a login that it remembers to the requests of any page, and only a browser sends this header.
    if (request.has_origin) return respond(http::refusal(403, "this API is not for web pages"));
    Answer result = answer(request, std::get<std::string>(login), server.status());
    if (result.refused) loop_.post([this, event = *result.refused] { hooks_.manager().record(event); });
    if (!result.order) return respond(std::move(result.reply));
    loop_.post([this, respond, order = std::move(result.order)] { order(hooks_.manager(), respond); });
}

std::variant<std::string, http::Reply> Listener::check_login(const http::Request& request) {
    if (failures_.shuts_out(request.client, std::chrono::steady_clock::now())) return shut_out_reply();
    // Many clients first ask without a login, which is no guess.
    if (request.authorization.empty()) return login_request();
    try {
        // Read each time, so that a user who is taken out of it is out at once.
        const credentials::Users users = credentials::Users::read(users_file_);
        users_problem_.clear();
        if (const std::optional<std::string> user = users.admit(request.authorization)) return *user;
    } catch (const Error& error) {
        if (users_problem_ != error.what())
            events_.emit(event::kConfigurationProblem, "{}; nobody can log in to UFM's REST API", error.what());
        users_problem_ = error.what();
        return http::refusal(503, "the users cannot be read; see the manager's log");
    }
    note_failure(request.client);
    return login_request();
}

/// The log does not get the name, which may be a password in the wrong field.
void Listener::note_failure(const std::string& client) {
    const unsigned count = failures_.note(client, std::chrono::steady_clock::now());
    if (count == 1) events_.emit(kLoginFailed, "{} has failed to log in to UFM's REST API", client);
    if (count == FailedLogins::kMostFailures)
        events_.emit(kLoginFailed, "{} has failed to log in to UFM's REST API {} times; it is shut out for a minute",
                     client, count);
}

}  // namespace weft::ufm
