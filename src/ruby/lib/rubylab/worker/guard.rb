# frozen_string_literal: true

module Rubylab
  module Worker
    # Stands between the measured code and what belongs to the user. guard/stores.rb keeps databases from being written,
    # in every process of a side. guard/file_watch.rb notes the files that a pilot uses, and is in no timed process.
    # Toolchain::Protection writes the settings, and Toolchain::Footprint reads the record.
    module Guard
      # No StandardError, so that an ordinary `rescue` does not carry on as if the write had happened.
      class Refusal < SecurityError; end

      # The variable that holds the path of the settings.
      VARIABLE = "RUBYLAB_GUARD"

      # Nil while the guard is off.
      #: () -> guard_settings?
      def self.settings
        @settings
      end

      #: () -> void
      def self.start_as_told
        path = ENV.fetch(VARIABLE, nil)
        start(Marshal.load(File.binread(path))) if path && !settings # rubocop:disable Security/MarshalLoad -- our runner's
      end

      #: (guard_settings) -> void
      def self.start(given)
        require_relative "guard/file_watch" if given[:record]
        require_relative "guard/stores" if given[:stores]
        # The code may open files in a Ractor, which can read only frozen settings.
        @settings = defined?(Ractor) ? Ractor.make_shareable(given) : given
        const_get(:FileWatch).install if given[:record]
        const_get(:Stores).install if given[:stores]
      end

      #: () -> void
      def self.stop
        @settings = nil
      end

      # Appends to the record, which all processes of a pilot share.
      #: (Symbol, *String) -> void
      def self.note(*event)
        path = settings&.fetch(:record)
        File.open(path, "ab") { |record| record.syswrite(Marshal.dump(event)) } if path
      end

      # The runner learns of it from the record, even if the code rescues the error.
      #: (Symbol, String) -> bot
      def self.refuse(kind, subject)
        note(:refused, kind.to_s, subject)
        raise Refusal, "rubylab does not let a side write to #{subject}; see `--share`"
      end

      # Whether a store, or one database in it, is to be kept from writes.
      #: (String, ?String?) -> bool
      def self.protects?(store, database = nil)
        now = settings
        return false if now.nil? || !now[:stores] || now[:shared].include?(store)

        database.nil? || database != now[:own_database]
      end

      #: (String, Array[String]) -> bool
      def self.within?(path, folders)
        folders.any? { |folder| "#{path}/".b.start_with?("#{folder}/".b) }
      end

      # With every link followed, also where the end of the path does not exist yet.
      #: (String) -> String
      def self.resolve(path)
        File.realdirpath(path).force_encoding(path.encoding)
      rescue SystemCallError
        resolve_folder(path)
      end

      # A link at the end of the path is not followed.
      #: (String) -> String
      def self.resolve_folder(path)
        File.join(resolve(File.dirname(path)), File.basename(path))
      end

      # As `intercept_coming`, for those of the methods that the owner has now.
      #: (Module, Array[Symbol], Module, Symbol) -> void
      def self.intercept(owner, names, watcher, action)
        known = names.select { |name| owner.method_defined?(name) || owner.private_method_defined?(name) }
        intercept_coming(owner, known, watcher, action)
      end

      # Puts a method before each of these, which gives its receiver and arguments to `watcher.action`, with a block
      # that makes the real call. They are compiled from text, since a Ractor cannot call a method made of a block.
      #: (Module, Array[Symbol], Module, Symbol) -> void
      def self.intercept_coming(owner, names, watcher, action)
        layer = Module.new
        names.each do |name|
          layer.module_eval(<<-RUBY, __FILE__, __LINE__ + 1)
            # def read(*arguments, &block)
            #   ::Rubylab::Worker::Guard::FileWatch.reading(self, arguments) { super(*arguments, &block) }
            # end
            def #{name}(*arguments, &block)
              ::#{watcher.name}.#{action}(self, arguments) { super(*arguments, &block) }
            end
          RUBY
          layer.__send__(:ruby2_keywords, name) if layer.respond_to?(:ruby2_keywords, true)
          layer.__send__(:private, name) if owner.private_method_defined?(name)
        end
        owner.__send__(:prepend, layer)
      end
    end
  end
end
