# frozen_string_literal: true

require_relative "../../../errors"
require_relative "../../../toolchain/shell"
require_relative "../../../worker/observing/marks"

module Rubylab
  module Run
    module Meters
      # Runs one worker under valgrind's callgrind, with its files in one folder.
      class Callgrind
        # @rbs @folder: String

        # Counting is off at first, which makes Ruby's boot and the setup four times as quick.
        FLAGS = %w[--quiet --tool=callgrind --instr-atstart=no --combine-dumps=yes --compress-strings=no
                   --compress-pos=no --separate-recs=1 --read-inline-info=no --error-limit=no].freeze #: Array[String]
        # valgrind counts a `rep movsb` or `rep stosb` once for each byte, so glibc must keep to its vector loops.
        NO_STRING_INSTRUCTIONS = %w[glibc.cpu.x86_rep_movsb_threshold=1073741824
                                    glibc.cpu.x86_rep_stosb_threshold=1073741824].freeze #: Array[String]
        MISSING = "counting instructions needs valgrind, on Linux: run `micromamba install -c conda-forge valgrind` " \
                  "or `apt install valgrind`"

        #: () -> String
        def self.valgrind = Toolchain::Shell.which("valgrind") || raise(Error, MISSING)

        #: (String) -> void
        def initialize(folder)
          @folder = folder
        end

        # The words that go before the Ruby. To valgrind, a percent sign in a file's name starts a placeholder.
        # `env` is the variant's.
        #: (env) -> Array[String]
        def prefix(env)
          tunables = [*NO_STRING_INSTRUCTIONS, *env["GLIBC_TUNABLES"]].join(":")
          ["env", "GLIBC_TUNABLES=#{tunables}", Callgrind.valgrind, *FLAGS, pipes,
           "--dump-before=#{Worker::Marks::FUNCTION}", "--callgrind-out-file=#{@folder.gsub("%", "%%")}/counts.%p"]
        end

        # The process must be busy, since valgrind is then reached without ptrace, which a container may forbid.
        #: (Integer) -> void
        def start_counting(pid)
          vgdb = File.join(File.dirname(Callgrind.valgrind), "vgdb")
          command = [vgdb, pipes, "--pid=#{pid}", "--max-invoke-ms=0", "instrumentation", "on"]
          Toolchain::Shell.run("valgrind would not start to count", command)
        end

        #: (Integer) -> String
        def output(pid) = File.join(@folder, "counts.#{pid}")

        private

        #: () -> String
        def pipes = "--vgdb-prefix=#{@folder}/vgdb"
      end
    end
  end
end
