# frozen_string_literal: true

require_relative "../../support/value"

module Rubylab
  module Run
    module Records
      # What a process really was, once TreatmentCheck has found it to be what its variant asked for.
      class Proof < Support::Value
        # A gem that the process had loaded. `revision` is there for a checkout.
        class LoadedGem < Support::Value
          attr_reader :version #: String
          # The compiler's command for each C extension.
          attr_reader :extensions #: Hash[String, String]
          attr_reader :revision #: Toolchain::Revision?

          DEFAULTS = { revision: nil }.freeze #: Hash[Symbol, untyped]

          #: () -> json_object
          def to_h = { version:, **revision.to_h, extensions: }
        end

        attr_reader :ruby #: String
        attr_reader :jit, :allocator, :compiler #: String?
        attr_reader :gems #: Hash[String, LoadedGem]
        # The application's code, and the databases outside its copy to which it can write.
        attr_reader :app #: Toolchain::Revision?
        attr_reader :databases #: Array[String]
        # What was amiss without making the variant invalid.
        attr_reader :warnings #: Array[Notes::Note]

        #: () -> json_object
        def to_h
          record = { ruby:, jit:, allocator:, compiler:, gems: gems.transform_values(&:to_h) } #: json_object
          app ? record.merge(app: app.to_h) : record
        end
      end
    end
  end
end
