# frozen_string_literal: true

require_relative "../../../errors"
require_relative "../../../toolchain/preload"
require_relative "../../../worker/memory/live_memory"

module Rubylab
  module Run
    module Meters
      # Puts ext/live_memory into the processes of a variant.
      class MemoryCounter
        # @rbs @library: Toolchain::Preload

        #: () -> void
        def initialize
          raise Error, "retained_bytes needs Linux, where it can count what malloc holds" unless RUBY_PLATFORM["linux"]

          @library = Toolchain::Preload.new("live_memory")
        end

        #: (Toolchain::Launch) -> Hash[String, String]
        def variables(launch)
          raise Error, "#{launch.variant}: only CRuby's live memory can be counted" unless launch.ruby.cruby?

          # A Ruby that was built from its development branch would ask which of its builds the library is for.
          @library.variables(launch).merge(Worker::LiveMemory::VARIABLE => @library.path, "RUBY_ABI_CHECK" => "0")
        end
      end
    end
  end
end
