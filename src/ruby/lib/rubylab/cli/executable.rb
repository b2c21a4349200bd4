# frozen_string_literal: true

require "optparse"
require_relative "../errors"
require_relative "../run/interrupted"
require_relative "../support/temporary"
require_relative "../text"

module Rubylab
  module CLI
    # What the gem's executables share: signals, streams, and one line for an error.
    module Executable
      BAD_INPUT = 2
      OUR_FAULT = 70
      INTERRUPTED = 130
      # What a shell reports for a process that SIGPIPE ended.
      PIPE_CLOSED = 141

      # Runs the block, and returns the exit status that it gave or that its error calls for. Status 1 is kept for a
      # failed gate, so no error may end Ruby with it.
      #: () { () -> Integer } -> Integer
      def self.run(&)
        Encoding.default_external = Encoding::UTF_8
        # Past a limit on file size, a write should fail with an error and not end the process.
        Signal.trap("XFSZ") { nil }
        interrupt_once
        stop_with_parent
        Support::Temporary.within(&).tap { $stdout.flush }
      rescue Error, OptionParser::ParseError => e
        complain(e.message, BAD_INPUT)
      rescue Run::Interrupted => e
        complain(e.message, INTERRUPTED)
      rescue Interrupt
        complain("Interrupted before anything was measured.", INTERRUPTED)
      rescue Errno::EPIPE
        PIPE_CLOSED
      rescue SystemCallError, NoMemoryError => e
        complain(e.message.sub(/ @ \w+/, ""), BAD_INPUT)
      rescue StandardError, ScriptError, SystemStackError => e
        raise if ENV.key?("RUBYLAB_DEBUG")

        complain("a fault of our own: #{e.class}: #{e.message}. RUBYLAB_DEBUG=1 shows where; please report it",
                 OUR_FAULT)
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
            raise Interrupt
          end
        end
      end

      # The Python command holds the other end of this pipe, so its death, by whatever signal, ends the run.
      #: () -> void
      def self.stop_with_parent
        descriptor = ENV.delete("RUBYLAB_PARENT_PIPE")
        return unless descriptor

        pipe = IO.new(Integer(descriptor))
        pipe.close_on_exec = true
        Thread.new do
          pipe.read
          Process.kill("INT", Process.pid)
        end
      end

      #: (String, Integer) -> Integer
      def self.complain(message, status)
        warn "#{"\r\e[K" if $stderr.tty?}rubylab: #{Text.printable(message)}"
        status
      rescue SystemCallError
        status
      end
      private_class_method :interrupt_once, :stop_with_parent, :complain
    end
  end
end
