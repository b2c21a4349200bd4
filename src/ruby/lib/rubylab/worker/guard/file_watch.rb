# frozen_string_literal: true

require_relative "../guard"

module Rubylab
  module Worker
    module Guard
      # Notes each file that Ruby compiles, reads or writes, and refuses a write to the user's checkout.
      module FileWatch
        WRITING_FLAGS = File::WRONLY | File::RDWR | File::CREAT | File::TRUNC #: Integer
        WRITING_MODE = /\A([wa]|r[bt]?\+)/.freeze #: Regexp

        #: () -> void
        def self.install
          return if @installed

          @installed = true
          Guard.intercept(File, %i[initialize], self, :opening)
          Guard.intercept(IO, %i[reopen], self, :opening)
          Guard.intercept(Object, %i[open], self, :opening)
          Guard.intercept(IO.singleton_class, %i[sysopen], self, :opening)
          Guard.intercept(IO.singleton_class, %i[read binread readlines foreach], self, :reading)
          Guard.intercept(IO.singleton_class, %i[write binwrite], self, :writing)
          Guard.intercept(File.singleton_class, %i[truncate chmod chown utime], self, :altering)
          Guard.intercept(File.singleton_class, %i[delete unlink rename], self, :removing)
          Guard.intercept(Dir.singleton_class, %i[delete unlink rmdir], self, :removing)
          Guard.intercept(File.singleton_class, %i[link symlink mkfifo], self, :making)
          Guard.intercept(Dir.singleton_class, %i[mkdir], self, :making)
          watch_compiler if RUBY_ENGINE == "ruby" && RUBY_VERSION >= "2.6"
        end

        #: (untyped, Array[untyped]) { () -> untyped } -> untyped
        def self.opening(_receiver, arguments)
          modes = arguments.drop(1).first(1) + arguments.grep(Hash).flat_map { |given| given.values_at(:mode, :flags) }
          see(modes.any? { |mode| writing_mode?(mode) } ? :written : :read, arguments.first)
          yield
        end

        #: (untyped, Array[untyped]) { () -> untyped } -> untyped
        def self.reading(_receiver, arguments)
          see(:read, arguments.first)
          yield
        end

        #: (untyped, Array[untyped]) { () -> untyped } -> untyped
        def self.writing(_receiver, arguments)
          see(:written, arguments.first)
          yield
        end

        #: (untyped, Array[untyped]) { () -> untyped } -> untyped
        def self.altering(_receiver, arguments)
          arguments.each { |argument| see(:written, argument) }
          yield
        end

        #: (untyped, Array[untyped]) { () -> untyped } -> untyped
        def self.removing(_receiver, arguments)
          arguments.each { |argument| see(:removed, argument) }
          yield
        end

        # `mkdir_p` also tries the folders that are there already, which changes nothing.
        #: (untyped, Array[untyped]) { () -> untyped } -> untyped
        def self.making(_receiver, arguments)
          path = arguments.map { |argument| path_of(argument) }.compact.last
          see(:written, path) unless path && File.exist?(path)
          yield
        end

        #: () -> void
        def self.watch_compiler
          TracePoint.new(:script_compiled) do |event|
            see(:code, event.instruction_sequence.path) unless event.eval_script
          end.enable
        end

        #: (untyped) -> bool
        def self.writing_mode?(mode)
          mode.is_a?(Integer) ? !(mode & WRITING_FLAGS).zero? : !(mode.to_s =~ WRITING_MODE).nil?
        end

        # Nil for what is no path, such as a descriptor. Ruby's own method then has the last word on it.
        #: (untyped) -> String?
        def self.path_of(given)
          File.absolute_path(given) if given.is_a?(String) || (given.respond_to?(:to_path) && !given.is_a?(IO))
        rescue ArgumentError, TypeError, EncodingError, SystemCallError
          nil
        end

        #: (Symbol, untyped) -> void
        def self.see(use, given)
          settings = Guard.settings
          path = settings && path_of(given)
          return if settings.nil? || path.nil? || path == settings[:record]

          seen = Thread.current[:rubylab_seen_files] ||= {} #: Hash[[Symbol, String], bool]
          return if seen[[use, path]]

          real = use == :removed ? Guard.resolve_folder(path) : Guard.resolve(path)
          writes = %i[written removed].include?(use)
          Guard.refuse(:file, real) if writes && users?(path, real, settings)
          seen[[use, path]] = true
          Guard.note(writes ? :written : use, real)
        end

        # It is in the user's checkout, or was reached through a link that leaves the side's own folders.
        #: (String, String, guard_settings) -> bool
        def self.users?(path, real, settings)
          return false if Guard.within?(real, settings[:own] + settings[:writable]) || File.chardev?(real)

          Guard.within?(real, settings[:checkouts]) || Guard.within?(path, settings[:own])
        end
        private_class_method :watch_compiler, :writing_mode?, :path_of, :see, :users?
      end
    end
  end
end
