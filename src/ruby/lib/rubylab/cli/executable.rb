# frozen_string_literal: true

require_relative "../errors"
require_relative "../support/temporary"
require_relative "../terms"
require_relative "../text"

module Rubylab
  module CLI
    # The signals and streams of the gem's executable, and its one line for an error.
    module Executable
      STATUS_BY_KIND = { "input" => 2, "unusable" => 2, "fault" => 70, "interrupted" => 130 }.freeze #: Hash[String, Integer]
      # What a shell reports for a process that SIGPIPE ended.
      PIPE_CLOSED = 141

      # Runs the block, and returns the exit status that it gave or that its error calls for. Status 1 is kept for a
      # failed gate, so no error may end Ruby with it.
      #: () { () -> Integer } -> Integer
      def self.run(&)
        Terms.keep_flags
        Encoding.default_external = Encoding::UTF_8
        # Past a limit on file size, a write should fail with an error and not end the process.
        Signal.trap("XFSZ") { nil }
        interrupt_once
        Support::Temporary.within(&).tap { $stdout.flush }
      rescue Errno::EPIPE
        PIPE_CLOSED
      rescue StandardError, ScriptError, SystemStackError, NoMemoryError, Interrupt => e
        complain(Error.describe(e))
      end

      # Standard output is for the answer alone, whatever a study's file prints.
      #: [Outcome] () { () -> Outcome } -> Outcome
      def self.with_output_on_stderr
        original = $stdout.dup
        $stdout.reopen($stderr)
        yield
      ensure
        $stdout.flush
        $stdout.reopen(original) if original
      end

      # A second signal would break into the cleaning up after the first.
      #: () -> void
      def self.interrupt_once
        interrupted = false
        %w[INT TERM HUP].each do |name|
          Signal.trap(name) do
            next if interrupted

            interrupted = true
            raise Interrupt, "Interrupted before anything was measured."
          end
        end
      end

      #: (json_object) -> Integer
      def self.complain(error)
        status = STATUS_BY_KIND.fetch(error[:kind])
        message = Text.printable(error[:message])
        if error[:kind] == "fault"
          message = "a fault of our own: #{message}. RUBYLAB_DEBUG=1 shows where; please report it"
        end
        warn "#{"\r\e[K" if $stderr.tty?}rubylab: #{message}"
        status
      rescue SystemCallError
        status.to_i
      end
      private_class_method :interrupt_once, :complain
    end
  end
end
