# frozen_string_literal: true

require_relative "carried/methods"
require_relative "carried/modules"
require_relative "program"

module Rubylab
  module Worker
    # Puts together what Capture::Context copied from the process in which a benchmark's blocks were written.
    class Carried
      # @rbs @parcel: parcel
      # @rbs @modules: Modules
      # @rbs @values: Array[untyped]

      # The classes that Marshal left out of the data.
      REPLACED = [Proc, Mutex].freeze #: Array[untyped]

      #: (parcel) -> void
      def initialize(parcel)
        @parcel = parcel
        @values = []
        require_libraries
        @modules = Modules.new(parcel[:modules], parcel[:mixins])
      end

      # Returns the binding in which the timed code was written.
      #: () -> Binding
      def unpack
        methods = Methods.new(@modules, @parcel[:methods])
        # Loading a Hash calls the `hash` of its keys, so methods come before data.
        methods.define
        @values, slots, frozen = load_data
        scopes = @parcel[:scopes].each_with_index.map { |scope, number| make_scope(scope, number) }
        blocks = @parcel[:blocks].map { |source, number| Program.evaluate(scopes.fetch(number), source) }
        fill(slots, blocks)
        frozen.each(&:freeze)
        methods.finish(blocks)
        @parcel[:assignments].each { |kind, target, name, place| assign(kind, target, name, value(place), scopes) }
        scopes.fetch(0)
      end

      private

      #: () -> void
      def require_libraries
        @parcel[:gems].each { |gem| choose_gem(gem) }
        $LOAD_PATH.unshift(*@parcel[:load_path])
        own = @parcel[:own_library]
        if own
          require_relative "own_library"
          script, gems, folders = own
          OwnLibrary.redirect(script, gems, folders)
        end
        @parcel[:requires].each { |feature| require feature }
        @parcel[:implied].each { |feature| require_if_there(feature) }
      end

      # One that came with Ruby has no load path of its own.
      #: (loaded_gem) -> void
      def choose_gem(chosen)
        $LOAD_PATH.unshift(*chosen[:load_path])
        gem(chosen[:name], chosen[:version]) if chosen[:load_path].empty? && defined?(Gem) # steep:ignore
      end

      #: (String) -> void
      def require_if_there(feature)
        require feature
      rescue LoadError => e
        raise unless e.path == feature
      end

      #: () -> [Array[untyped], Array[slot], Array[untyped]]
      def load_data
        REPLACED.each { |type| type.define_singleton_method(:_load) { |_bytes| nil } }
        loaded = Marshal.load(@parcel[:data]) # rubocop:disable Security/MarshalLoad -- from our own runner
        REPLACED.each { |type| type.singleton_class.__send__(:remove_method, :_load) }
        @parcel[:data].clear
        loaded
      end

      #: (Integer | reference) -> untyped
      def value(place)
        place.is_a?(Integer) ? @values.fetch(place) : @modules.find(place)
      end

      # Its locals are declared now, so that the blocks close over them, and get their values later.
      #: (scope, Integer) -> Binding
      def make_scope(scope, number)
        place = @modules.binding_in(scope[:nesting])
        receiver = @parcel[:assignments].find { |kind, target| kind == :self && target == number }
        object = receiver ? value(receiver.last) : TOPLEVEL_BINDING.receiver
        unless place.receiver.equal?(object)
          place = place.eval("->(__self) { __self.instance_exec { ::Kernel.binding } }").call(object)
        end
        scope[:locals].each { |name| place.local_variable_set(name, nil) }
        place
      end

      #: (Array[slot], Array[Proc]) -> void
      def fill(slots, blocks)
        mutexes = Hash.new { |made, key| made[key] = Mutex.new } #: Hash[untyped, Mutex]
        slots.each do |holder, kind, key, replacement|
          object = replacement.is_a?(Integer) ? blocks.fetch(replacement) : mutexes[replacement]
          case kind
          when :element then holder[key] = object
          when :variable then holder.instance_variable_set(key, object)
          else holder.default_proc = object
          end
        end
      end

      #: (reference?) -> untyped
      def holder(reference)
        reference ? @modules.find(reference) : TOPLEVEL_BINDING.receiver
      end

      #: (Symbol, untyped, Symbol, untyped, Array[Binding]) -> void
      def assign(kind, target, name, value, scopes)
        case kind
        when :local then scopes.fetch(target).local_variable_set(name, value)
        when :global then TOPLEVEL_BINDING.eval("->(value) { #{name} = value }").call(value) # ->(value) { $a = value }
        when :instance then holder(target).instance_variable_set(name, value)
        when :class then holder(target).class_variable_set(name, value) # rubocop:disable Style/ClassVars
        when :constant then Modules.name(holder(target), name, value)
        end
      end
    end
  end
end
