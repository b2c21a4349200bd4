# frozen_string_literal: true

require_relative "../guard"

module Rubylab
  module Worker
    module Suites
      # Lets a Gauge leave out the time in which a test loads files.
      module Loading
        # Ruby takes the folder from the caller, which would be this file.
        module Relative
          private

          #: (path) -> bool
          def require_relative(feature)
            from = Array(caller_locations(1, 1)).fetch(0)
            require(File.expand_path(feature.to_s, File.dirname(from.absolute_path || from.path.to_s)))
          end
        end

        class << self
          attr_accessor :gauge
        end

        # `autoload` calls `require` too, from Ruby 3.1 on.
        #: (Gauge) -> void
        def self.install(gauge)
          self.gauge = gauge
          [Object, Kernel.singleton_class].each { |owner| Guard.intercept(owner, %i[require load], self, :loading) }
          Object.prepend(Relative)
        end

        #: (untyped, Array[untyped]) { () -> untyped } -> untyped
        def self.loading(_receiver, _arguments, &load)
          gauge.aside(&load)
        end
      end
    end
  end
end
