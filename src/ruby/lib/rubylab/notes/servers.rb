# frozen_string_literal: true

require_relative "note"
require_relative "process_words"

module Rubylab
  module Notes
    # Why a server did not boot, or lost a round. A `request` is its method and path, such as "GET /topics".
    module Servers
      #: () -> Note
      def self.memory_unreadable
        message = "did not say how much memory it holds. Its Ruby processes must get RUBYOPT, last through the " \
                  "round, and leave SIGURG to rubylab"
        Note.invalid(:memory_unreadable, message)
      end

      #: (log: Array[String]) -> Note
      def self.reset_failed(log:)
        message = "could not be reset: its `reset:` command failed"
        Note.invalid(:not_booted, message, ProcessWords.with_log(message, log), case: "reset_failed")
      end

      #: (status: Process::Status?, log: Array[String]) -> Note
      def self.server_exited(status:, log:)
        message = "will not boot: its server #{ProcessWords.ending(status)}"
        Note.invalid(:not_booted, message, ProcessWords.with_log(message, log), **ProcessWords.ending_fields(status),
case: "server_exited")
      end

      #: (seconds: Float, path: String, http_status: Integer?, log: Array[String]) -> Note
      def self.server_not_ready(seconds:, path:, http_status:, log:)
        reply = http_status ? "still has status #{http_status}; set `ready:` to a path that works" : "gives no reply"
        message = "will not boot: after #{format("%g", seconds)} s, #{path} on 127.0.0.1:$PORT #{reply}"
        Note.invalid(:not_booted, message, ProcessWords.with_log(message, log), seconds:, path:, http_status:,
                                                                                case: "server_not_ready")
      end

      #: (log: Array[String]) -> Note
      def self.port_taken(log:)
        message = "will not boot: 127.0.0.1:$PORT is held by a process outside its process group. " \
                  "Keep the server in the foreground; if another program took the port, run again"
        Note.invalid(:not_booted, message, ProcessWords.with_log(message, log), case: "port_taken")
      end

      #: (path: String) -> Note
      def self.gauges_unreadable(path:)
        Note.invalid(:request_failed, "gave no JSON object at #{path}", path:, case: "gauges_unreadable")
      end

      #: (request: String, http_status: Integer) -> Note
      def self.server_error(request:, http_status:)
        Note.invalid(:request_failed, "answered #{request} with status #{http_status}", request:, http_status:,
                                                                                        case: "server_error")
      end

      #: (request: String) -> Note
      def self.request_timed_out(request:)
        Note.invalid(:request_failed, "timed out on #{request}", request:, case: "request_timed_out")
      end

      #: (request: String) -> Note
      def self.connection_dropped(request:)
        Note.invalid(:request_failed, "dropped the connection on #{request}", request:, case: "connection_dropped")
      end

      #: (request: String, statuses: Array[Integer], location: String?) -> Note
      def self.no_work_done(request:, statuses:, location:)
        advice = "If that is the work to be measured, say so with `expect:`"
        if location&.start_with?("https:")
          advice = "Under Rails' force_ssl, begin the scenario with: headers \"X-Forwarded-Proto\" => \"https\""
        end
        answer = "answered every request with status #{statuses.join(" or ")}, such as #{request}"
        detail = location && "#{answer} with a redirect to #{location}"
        Note.invalid(:no_work_done, "#{answer}. #{advice}", detail, request:, statuses:)
      end

      #: (request: String, http_status: Integer, reference: String, expected: Integer) -> Note
      def self.statuses_differ(request:, http_status:, reference:, expected:)
        message = "answered #{request} with status #{http_status}, where #{reference.inspect} gave #{expected}"
        Note.invalid(:request_failed, message, request:, http_status:, reference:, expected:, case: "statuses_differ")
      end

      #: () -> Note
      def self.unequal_requests
        message = "got other requests than the rest. Build paths and bodies from the scenario's own `rand` and " \
                  "`pick`, and put what the server hands out, such as a CSRF token, in `headers:`"
        Note.invalid(:unequal_requests, message)
      end

      #: (cause: Note, lost: Integer, rounds: Integer) -> Note
      def self.too_many_lost_rounds(cause:, lost:, rounds:)
        message = "#{cause.message}; #{lost} of #{rounds} rounds were lost so, which is too many"
        Note.invalid(:too_many_lost_rounds, message, cause.detail, cause: cause.to_h, lost:, rounds:)
      end
    end
  end
end
