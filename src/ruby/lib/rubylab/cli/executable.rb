# frozen_string_literal: true

require "optparse"
require_relative "../errors"
require_relative "../run/interrupted"
require_relative "../text"

module Rubylab
  module CLI
    # What the gem's executables share: signals, streams, and one line for an error.
    module Executable
      BAD_INPUT = 2
      INTERRUPTED = 130

      # Runs the block, and returns the exit status that it gave or that its error calls for.
      #: () { () -> Integer } -> Integer
      def self.run
        Encoding.default_external = Encoding::UTF_8
        # Past a limit on file size, a write should fail with an error and not end the process.
        Signal.trap("XFSZ") { nil }
        interrupt_once
        stop_with_parent
        yield
      rescue Error, OptionParser::ParseError => e
        complain(e.message, BAD_INPUT)
      rescue Run::Interrupted => e
        complain(e.message, INTERRUPTED)
      rescue Interrupt
        complain("Interrupted before anything was measured.", INTERRUPTED)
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
      end
      private_class_method :interrupt_once, :stop_with_parent, :complain
    end
  end
end
