# frozen_string_literal: true

require_relative "../canonical"
require_relative "../counters"
require_relative "../named_values"

module Rubylab
  module Worker
    module Scripts
      # What one call of a report found and did. The runner holds two of these together, to learn whether the report
      # needs the ones before it.
      module Trace
        MAX_NODES = 400_000

        # Makes the call. `path` is the script's.
        #: (Entry, String) -> script_trace
        def self.of(entry, path)
          values = NamedValues.in(entry.scope, File.binread(path)).select { |_, value| Canonical.data?(value) }
          input = Canonical.new(values, MAX_NODES).text
          call = entry.one_call
          counters = Counters.new
          before = counters.allocations.to_i
          value = call.call
          objects = counters.allocations.to_i - before
          { input: input, output: Canonical.new(value, MAX_NODES).text, objects: objects }
        end
      end
    end
  end
end
